"""An outline's numbers: text in a file, and a twelfth of that size in memory, which holds a whole study's."""

import zlib
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, PlainSerializer, TypeAdapter
from pydantic_core import to_json

_TEXT = TypeAdapter[str](
    Annotated[str, Field(pattern=r"^[0-9]+ [0-9]+( [0-9]+ [0-9]+)*$")]
)


def pack(numbers: NDArray[np.int64]) -> bytes:
    """From labels and lengths in turn. It keeps only how a row's two runs differ from the last row's."""
    labels, lengths = numbers[::2], numbers[1::2]
    if (
        numbers.min() < 0
        or labels.max() > 255
        or lengths.min() < 1
        or lengths.max() >= 2**31
    ):
        raise ValueError("a label or a length is out of range")
    steps = np.zeros(len(numbers) + len(numbers) % 4, np.int32)
    steps[: len(numbers)] = numbers
    steps[4:] -= steps[:-4]
    return zlib.compress(steps.tobytes(), 1)


@lru_cache(64)  # an analysis asks for the same few outlines' runs many times over
def unpack(runs: bytes) -> NDArray[np.int64]:
    numbers = (
        np.frombuffer(zlib.decompress(runs), np.int32)
        .reshape(-1, 4)
        .cumsum(0, np.int64)
        .ravel()
    )
    numbers.flags.writeable = False
    return numbers if numbers[-1] else numbers[:-2]


def _from_text(runs: object) -> bytes:
    return (
        runs
        if isinstance(runs, bytes)
        else pack(np.fromstring(_TEXT.validate_python(runs), np.int64, sep=" "))
    )


def _as_text(runs: bytes) -> str:
    return (
        to_json(unpack(runs).tolist())[1:-1].decode().replace(",", " ")
    )  # thrice as quick as joining


Runs = Annotated[bytes, BeforeValidator(_from_text), PlainSerializer(_as_text)]
