"""How an outline's runs are held: as text in a file, and compressed in memory.

An analysis holds all of a study's outlines at once, and compressed they take a twelfth
of the room. Either way they are one list of numbers: label, length, label, length...
"""

import zlib
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, PlainSerializer, TypeAdapter
from pydantic_core import to_json

_HIGHEST_LABEL = 255
_LONGEST_RUN = 2**31 - 1  # what an int32 holds
_FASTEST_COMPRESSION = 1

# A row of the photo that crosses one region has two runs, one unmarked and one marked.
_NUMBERS_PER_ROW = 4

_PAIRS_OF_NUMBERS = TypeAdapter[str](
    Annotated[str, Field(pattern=r"^[0-9]+ [0-9]+( [0-9]+ [0-9]+)*$")]
)


def compress_runs(numbers: NDArray[np.int64]) -> bytes:
    """Compress labels and lengths, given in turn.

    A row of a region is much like the row above it. So only their differences are
    kept, which are near zero and compress well.
    """
    labels = numbers[::2]
    lengths = numbers[1::2]
    labels_fit = labels.min() >= 0 and labels.max() <= _HIGHEST_LABEL
    lengths_fit = lengths.min() >= 1 and lengths.max() <= _LONGEST_RUN
    if not (labels_fit and lengths_fit):
        raise ValueError("a label or a length is out of range")

    # After an odd number of runs, a run of length 0 fills the last row.
    padding = -len(numbers) % _NUMBERS_PER_ROW
    differences = np.zeros(len(numbers) + padding, np.int32)
    differences[: len(numbers)] = numbers
    differences[_NUMBERS_PER_ROW:] -= differences[:-_NUMBERS_PER_ROW]
    return zlib.compress(differences.tobytes(), _FASTEST_COMPRESSION)


# An analysis asks for the same few outlines' runs many times over.
@lru_cache(maxsize=64)
def decompress_runs(runs: bytes) -> NDArray[np.int64]:
    """The reverse of `compress_runs`. Callers share the array, so it is read-only."""
    differences = np.frombuffer(zlib.decompress(runs), np.int32)
    rows = differences.reshape(-1, _NUMBERS_PER_ROW).cumsum(axis=0, dtype=np.int64)
    numbers = rows.ravel()
    numbers.flags.writeable = False
    ends_in_padding = numbers[-1] == 0
    return numbers[:-2] if ends_in_padding else numbers


def _from_text(runs: object) -> bytes:
    if isinstance(runs, bytes):
        return runs  # compressed already
    text = _PAIRS_OF_NUMBERS.validate_python(runs)
    return compress_runs(np.fromstring(text, np.int64, sep=" "))


def _to_text(runs: bytes) -> str:
    # By way of JSON, which is three times as quick as joining the numbers.
    json_list = to_json(decompress_runs(runs).tolist())
    without_brackets = json_list[1:-1].decode()
    return without_brackets.replace(",", " ")


CompressedRuns = Annotated[
    bytes, BeforeValidator(_from_text), PlainSerializer(_to_text)
]
"""A field that is bytes in memory, and text such as "0 5 2 2 0 5" in JSON."""
