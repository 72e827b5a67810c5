"""Running a command as a user would, with a stopwatch and an eye on its memory."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Run(NamedTuple):
    seconds: float
    megabytes: float
    answer: dict | None

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def command(*words, status=0, watch=lambda seconds: None):
    """`watch` is called a hundred times a second, with the time so far."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as messages:
        line = [sys.executable, "-m", "napari_dental", *map(str, words), "--json"]
        began, peak = time.perf_counter(), 0
        child = psutil.Popen(
            line, stdin=subprocess.DEVNULL, stdout=out, stderr=messages
        )
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, child.memory_info().rss)
            watch(time.perf_counter() - began)
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        out.seek(0), messages.seek(0)
        assert child.returncode == status, messages.read().decode()
        return Run(seconds, peak / 1e6, None if status else json.load(out))
