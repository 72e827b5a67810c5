"""One photo as the bench shows it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from napari_dental.agreement.calibration import benchmark_reading
from napari_dental.errors import UserError
from napari_dental.imaging import Pixels
from napari_dental.study import Reading
from napari_dental.study.exposure import record_exposure
from napari_dental.study.open_reading import OpenReading
from napari_dental.study.worklist import FINISHED, Worklist
from napari_dental.widgets.common.canvas import Contours


@dataclass(frozen=True)
class LoadedPhoto:
    """All that the bench shows for one photo, gathered off the GUI thread."""

    position: int
    open_reading: OpenReading
    levels: list[Pixels] | UserError
    rivals: dict[Path, Reading | None] = field(default_factory=dict)
    benchmark: Reading | None = None
    """Only once the examiner's own answer is in."""

    @classmethod
    def gather(
        cls, worklist: Worklist, position: int, levels: Callable[[], list[Pixels]]
    ) -> "LoadedPhoto":
        open_reading = OpenReading(worklist, photo := worklist.photos[position])
        if (
            benchmark := benchmark_reading(worklist, photo.id)
            if open_reading.reading.status in FINISHED
            else None
        ):
            record_exposure(
                worklist.study, worklist.examiner, photo.id, "the benchmark examiner"
            )
        try:
            return cls(
                position, open_reading, levels(), open_reading.rivals(), benchmark
            )
        except UserError as unreadable:
            return cls(position, open_reading, unreadable)

    @property
    def trouble(self) -> UserError | None:
        return (
            self.levels
            if isinstance(self.levels, UserError)
            else self.open_reading.damage
        )

    @property
    def locked(self) -> bool:
        return bool(self.trouble or self.benchmark)

    @property
    def standing(self) -> str:
        if self.rivals or self.open_reading.damage:
            return "conflict" if self.rivals else "damaged"
        return (
            self.open_reading.reading.status if self.open_reading.stored else "not read"
        )

    def overlays(self) -> list[Contours]:
        other = self.benchmark or next(iter(self.rivals.values()), None)
        name = "benchmark" if self.benchmark else "other version"
        return [Contours(name, [(other.lesions, "white")])] if other else []
