"""What a detector is, and what it says about a photo."""

from pathlib import Path
from typing import Protocol

from napari_dental.marking import Marking
from napari_dental.outline import Outline


class Detection(Marking):
    """Lesions are labelled 1 (non-cavitated, or of no known class) or 2 (cavitated).

    Where no tooth was found, `grade` and `tooth` are None and `lesions` is empty.
    """

    lesions: Outline
    probabilities: tuple[float, float, float] | None = None
    """Of sound, non-cavitated and cavitated, if the method gives them."""
    embedding: tuple[float, ...] = ()
    teeth: int = 1
    """How many were found, if any was. With several, the probabilities and embedding are the worst one's."""


class Detector(Protocol):
    @property
    def identity(self) -> object:
        """The method, settings and weights, in a JSON form: all that its answers depend on."""

    def detect(self, path: Path) -> Detection:
        """Look at one photo file. Several threads may call this at once."""
