"""How large annotation files and their shapes may be."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from napari_dental.core.outline import Outline
from napari_dental.errors import UserError
from napari_dental.formats.annotations.drawing import TooLarge

FILE_MEGABYTES = 250
YOLO_LABEL_MEGABYTES = 20
CLASS_LIST_KILOBYTES = 50
MOST_JSON_VALUES = 25_000_000
MOST_JSON_TEXTS = 6_000_000
MOST_JSON_LISTS = 3_000_000
MOST_JSON_OBJECTS = 500_000
MOST_XML_PARTS = 3_000_000
MOST_XML_LEVELS = 20

MOST_SHAPES = 5_000
"""On one photo."""
MOST_NUMBERS = 1_000_000
"""Coordinates, run lengths or bytes in one shape."""
MOST_RUNS = 4_000_000
"""Stretches along rows, in all of one photo's shapes. A tooth has a few thousand."""


def check_size(path: Path, size: int, megabytes: int) -> None:
    """Refuse a file of `size` bytes. Tables use this too, with their own limits."""
    if size > megabytes * 1_000_000:
        raise UserError(
            f"{path} holds more than the limit of {megabytes} MB; "
            "split it into smaller files."
        )


def check_shapes(shapes: int) -> None:
    if shapes > MOST_SHAPES:
        raise TooLarge(f"has more than the limit of {MOST_SHAPES:,} shapes")


def check_numbers(numbers: int) -> None:
    if numbers > MOST_NUMBERS:
        raise TooLarge(f"has more than the limit of {MOST_NUMBERS:,} numbers")


def check_runs(runs: int) -> None:
    if runs > MOST_RUNS:
        raise TooLarge(f"has more than the limit of {MOST_RUNS:,} edge pixels")


def within_run_limit(outlines: Iterable[Outline]) -> Iterator[Outline]:
    """The same outlines, stopping as soon as together they have too many runs."""
    runs = 0
    for outline in outlines:
        _, lengths = outline.decode()
        runs += len(lengths)
        check_runs(runs)
        yield outline
