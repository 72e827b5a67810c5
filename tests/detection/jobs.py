"""Jobs for the tests to run in the training process."""

import os
import sys
import time
from pathlib import Path

from napari_dental.networks.downloads import download


def count(upto, report):
    print("a library's chatter")
    for step in range(upto):
        report("Counting", step, upto, loss=1 / (1 + step))
    return {"counted": upto}


def hang(pid_file, report):
    Path(pid_file).write_text(str(os.getpid()))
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


def click_model_in_keras_and_onnx(report):
    """The logits of both for two random photos, from an untrained click model."""
    import numpy as np

    from napari_dental.caries.clicks import NO_CLICK_DISTANCE, SIDE
    from napari_dental.models.loading import load_network
    from napari_dental.networks import click_net, finder_net
    from napari_dental.networks.losses import full_size_maps
    from napari_dental.networks.tensorflow_setup import set_seed

    set_seed(0)
    rng = np.random.default_rng(0)
    photos = rng.uniform(0, 255, (2, SIDE, SIDE, 3)).astype(np.float32)
    rows, columns = np.indices((SIDE, SIDE))
    prompts = np.zeros_like(photos)
    prompts[..., 0] = np.hypot(rows - 30, columns - 60)
    prompts[0, ..., 1] = np.hypot(rows - 70, columns - 20)
    prompts[1, ..., 1] = NO_CLICK_DISTANCE
    prompts[1, ..., 2] = 1

    network = click_net.build(finder_net.build())
    hints = click_net.click_hints(photos, prompts)
    (in_keras,) = full_size_maps(network([photos, hints.numpy()]))
    session = load_network(click_net.clicks_to_onnx(network).SerializeToString())
    (in_onnx,) = session.run(None, {"photo": photos, "prompts": prompts})
    return in_keras.numpy().tolist(), in_onnx.tolist()
