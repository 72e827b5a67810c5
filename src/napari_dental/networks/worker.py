"""Running training in a child process, so that TensorFlow never enters napari's and can be stopped at once.

A job is a function, named as ``"module:function"``, that takes keyword arguments with a JSON form and
`report`, and returns something with a JSON form. Large inputs and outputs travel as files.
"""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, Protocol

from pydantic_core import to_json

from napari_dental.errors import UserError, explain, how_to_add
from napari_dental.progress import Progress, silent

TRAINING_PACKAGES = {
    "huggingface_hub",
    "keras",
    "keras_hub",
    "onnx",
    "safetensors",
    "tensorflow",
    "tf2onnx",
}
ENVIRONMENT = {
    "KERAS_BACKEND": "tensorflow",
    "TF_ENABLE_ONEDNN_OPTS": "1",  # about a fifth quicker on a CPU
    # Otherwise glibc returns every tensor's memory to the system, and faults it in again a step later.
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
}


class Report(Protocol):
    """A job's progress callback. Any `figures`, such as a loss, reach the caller's `watch`."""

    def __call__(self, doing: str, done: int, total: int, **figures: Any) -> None: ...


def run_job(
    job: str,
    arguments: dict[str, Any],
    progress: Progress = silent,
    watch: Callable[[dict[str, Any]], object] = lambda figures: None,
) -> Any:
    """Run a job and return its result. `progress` is called five times a second, and may cancel."""
    messages: SimpleQueue[dict[str, Any]] = SimpleQueue()

    def listen(lines: IO[bytes]) -> None:
        with suppress(ValueError):  # a child that is killed may leave half a line
            for line in lines:
                messages.put(json.loads(line))
        messages.put({"ended": True})

    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as log:
        request.write(to_json(arguments))
        request.seek(0)
        command = [
            sys.executable,
            "-P",
            "-m",
            __name__,
            job,
        ]  # -P: never import from the working folder
        with subprocess.Popen(
            command,
            stdin=request,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | ENVIRONMENT,
        ) as child:
            threading.Thread(target=listen, args=[child.stdout], daemon=True).start()
            try:
                last = _follow(messages, progress, watch)
            finally:
                child.kill()
        if "result" in last:
            return last["result"]
        if "error" in last:
            raise UserError(last["error"])
        log.seek(0)
        said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(
            "Training stopped unexpectedly, and nothing was saved; if memory ran short, close other programs "
            f"and try again. Its last words were: {said[:300] or 'none'}"
        )


def _follow(
    messages: SimpleQueue[dict[str, Any]],
    progress: Progress,
    watch: Callable[[dict[str, Any]], object],
) -> dict[str, Any]:
    """Pass progress on until some other message comes."""
    state = "Starting TensorFlow", 0, 0
    while True:
        progress(*state)
        with suppress(Empty):
            message = messages.get(timeout=0.2)
            if "progress" not in message:
                return message
            state = message["progress"]
            if message["figures"]:
                watch(message["figures"])


def download(repository: str, name: str) -> str:
    """For jobs: the path of a pretrained model's file, fetched from Hugging Face on first use."""
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(repository, name)
    except (
        Exception
    ) as error:  # the hub raises errors of its own and of its HTTP client
        raise UserError(
            f"The pretrained weights {repository} could not be downloaded from huggingface.co; "
            "connect to the internet once, and try again."
        ) from error


def _serve(job: str) -> None:
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints goes to the log

    def send(**message: Any) -> None:
        channel.write(to_json(message) + b"\n")
        channel.flush()  # fails, and so ends the job, once the caller has gone

    def report(doing: str, done: int, total: int, **figures: Any) -> None:
        send(progress=(doing, done, total), figures=figures)

    try:
        send(
            result=pkgutil.resolve_name(job)(
                **json.load(sys.stdin.buffer), report=report
            )
        )
    except (UserError, OSError) as error:
        send(error=explain(error))
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in TRAINING_PACKAGES:
            raise
        send(
            error=f"Training a network needs TensorFlow; add it with: {how_to_add('train')}"
        )


if __name__ == "__main__":
    _serve(sys.argv[1])
