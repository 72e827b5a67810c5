"""Jobs for the training process that need no TensorFlow."""

import os
import sys
import time
from pathlib import Path

from napari_dental.networks.worker import download


def count(upto, report):
    print("a library's chatter")
    for step in range(upto):
        report("Counting", step, upto, loss=1 / (1 + step))
    return {"counted": upto}


def hang(note, report):
    Path(note).write_text(str(os.getpid()))
    report("Hanging", 0, 1)
    time.sleep(600)


def crash(report):
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(9)


def without_tensorflow(report):
    sys.modules["tensorflow"] = None
    import tensorflow  # noqa: F401


def offline(report):
    download("timm/efficientnet_b0.ra_in1k", "model.safetensors")
