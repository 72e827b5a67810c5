"""All that the Review step shows, in a form that is quick to store and to read."""

from typing import NamedTuple

from pydantic import ConfigDict, JsonValue

from napari_dental.core.frozen import Frozen
from napari_dental.core.outline import Box, Outline, Shape


class CellPosition(NamedTuple):
    """The row and the column of a confusion matrix's cell."""

    truth: int
    predicted: int


class ReviewCell(Frozen):
    """The photos that have one reference and one answer."""

    position: CellPosition
    reference: str
    answer: str
    """Its column's heading."""
    is_right: bool
    verdict: str
    """A word or two for a thumbnail, such as "false alarm"."""
    photos: list[str]
    """Their ids, the most confident first."""


class ReviewMatrix(Frozen):
    """A confusion matrix, as the photos of each cell."""

    model: str
    """Whose answers it counts, and by which rule, at the start of a sentence."""
    explanation: str
    headings: list[str]
    """Of the columns, short enough to stand above them."""
    rows: list[list[ReviewCell]]

    @property
    def cells(self) -> list[ReviewCell]:
        return [cell for row in self.rows for cell in row]

    @property
    def wrong_cells(self) -> list[ReviewCell]:
        return [cell for cell in self.cells if not cell.is_right]

    def has(self, position: CellPosition | None) -> bool:
        """Whether there is such a cell. None stands for all the wrong ones."""
        return position is None or any(cell.position == position for cell in self.cells)


class ReviewCase(Frozen):
    """One scored photo."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    caption: str
    readings: str
    """What the examiners answered, in words."""
    tally: str
    """The same, without their names."""
    tooth: Box | None = None
    difference_runs: bytes | None = None
    """Left compressed, as only the few that come into view are ever needed."""

    def differences(self, shape: Shape) -> Outline | None:
        """What was missed, extra and agreed. None where the model draws no outlines."""
        if self.difference_runs is None:
            return None
        height, width = shape
        return Outline(height=height, width=width, runs=self.difference_runs)


class Review(Frozen):
    """A study's confusion matrices, and the photos behind them."""

    left_out: str
    """Sentences on the photos that are in no cell."""
    matrices: dict[str, ReviewMatrix]
    """By title. The first is the one to lead with."""
    cases: dict[str, ReviewCase]
    """By photo id."""
    model_identity: JsonValue
    """What the model's tags are filed under."""
    model_title: str
    """What those who look at its answers are recorded as having seen."""
    has_outlines: bool
