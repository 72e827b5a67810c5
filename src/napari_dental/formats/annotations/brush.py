"""Label Studio's brush masks: an RGBA image, in the run-length code of thi.ng/rle-pack.

The code is a stream of bits. Its header has the number of values (32 bits), their
width less one (5), and four widths for counts, each less one (4 each). Each block
then has a bit that says whether one value repeats, which of the four widths its count
has (2 bits), the count less one, and the value or values.
"""

import numpy as np
from numpy.typing import NDArray

from napari_dental.core.outline import Outline, Shape
from napari_dental.formats.annotations.drawing import BadShape
from napari_dental.formats.annotations.geometry import numbers_in

_CHANNELS = 4


class _Bits:
    def __init__(self, content: NDArray[np.uint8]) -> None:
        digits = np.unpackbits(content) + ord("0")
        self._digits = digits.tobytes()
        self._position = 0

    def read(self, width: int) -> int:
        start = self._position
        self._position += width
        if self._position > len(self._digits):
            raise BadShape("has a brush mask that is cut short")
        return int(self._digits[start : self._position], 2)


def draw_brush(code: object, shape: Shape) -> Outline:
    """The pixels that are painted. The brush's soft edge counts up to its middle."""
    numbers = numbers_in(code)
    content = numbers.clip(0, 255).astype(np.uint8)
    if (content != numbers).any():
        raise BadShape("has a damaged brush mask")
    total = shape[0] * shape[1] * _CHANNELS
    values, ends = _decode(_Bits(content), total)
    # Alpha is every fourth value, so this is how many pixels take it from each run.
    lengths = np.diff(np.minimum(ends, total) // _CHANNELS, prepend=0)
    most_opaque = values[lengths > 0].max()
    return Outline.from_runs(shape, values > most_opaque / 2, lengths)


def _decode(bits: _Bits, total: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The value of each run, and where it ends."""
    if bits.read(32) != total:
        raise BadShape("has a brush mask that does not fit its size")
    value_width = bits.read(5) + 1
    if value_width != 8:
        raise BadShape("has a damaged brush mask")
    count_widths = [bits.read(4) + 1 for _ in range(4)]
    values = []
    ends: list[int] = []
    position = 0
    while position < total:
        repeats = bits.read(1)
        count = bits.read(count_widths[bits.read(2)]) + 1
        if repeats:
            values.append(bits.read(value_width))
            ends.append(position + count)
        else:
            values += [bits.read(value_width) for _ in range(count)]
            ends += range(position + 1, position + count + 1)
        position += count
    return np.array(values), np.array(ends)
