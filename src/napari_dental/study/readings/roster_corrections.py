"""The corrections that add, rename, merge and retire examiners.

Making one moves no file. Each knows an examiner by the name of their own folder, which
never changes, so any one of them can be undone by itself.
"""

from typing import TYPE_CHECKING

from pydantic import Field

from napari_dental.study.history.correction import Correction
from napari_dental.study.readings.merged_files import MergedFile, give_versions_back
from napari_dental.study.storage.records import PhotoId

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class ExaminerAdded(Correction):
    """A name was put on the roster, or a retired examiner was brought back."""

    kind = "examiner added"
    needs_format_2 = False

    examiner: str
    name: str

    def describe(self, study: "Study") -> str:
        return f"Put {self.name} on the list of examiners."

    def undoing_needs_format_2(self) -> bool:
        return False

    def effect_of_undoing(self, study: "Study") -> str:
        return (
            f"{self.name} is no longer put on the list of examiners. Somebody who has "
            "finished a reading stays on it until they are retired."
        )


class ExaminerRenamed(Correction):
    kind = "examiner renamed"

    examiner: str
    old_name: str
    new_name: str

    def describe(self, study: "Study") -> str:
        return f"Renamed the examiner {self.old_name} to {self.new_name}."

    def effect_of_redoing(self, study: "Study") -> str:
        study.roster.check_name_is_free(self.new_name, for_examiner=self.examiner)
        return super().effect_of_redoing(study)


class ExaminersMerged(Correction):
    """Two names were one person. The readings of `examiner` are now those of `into`."""

    kind = "examiners merged"

    examiner: str
    name: str
    into: str
    into_name: str
    photos: dict[PhotoId, tuple[MergedFile, ...]] = Field(default_factory=dict)

    @property
    def is_erased(self) -> bool:
        """A merge is of two names, and holds whatever photos are left."""
        return False

    def describe(self, study: "Study") -> str:
        return f"Merged the examiner {self.name} into {self.into_name}."

    def describe_for_report(self) -> str:
        return "The readings under two names were merged, as one examiner's."

    def effect_of_undoing(self, study: "Study") -> str:
        return (
            f"{self.name} and {self.into_name} are two examiners again, each with the "
            "readings that were made under their name. Photos first read since the "
            f"merge stay with {self.into_name}."
        )

    def undo(self, study: "Study") -> None:
        for photo, files in self.photos.items():
            give_versions_back(study, photo, files)


class ExaminerRetired(Correction):
    kind = "examiner retired"

    examiner: str
    name: str
    readings_count: bool

    def describe(self, study: "Study") -> str:
        return f"Retired the examiner {self.name}. {self._fate_of_readings()}"

    def describe_for_report(self) -> str:
        return f"An examiner was retired. {self._fate_of_readings()}"

    def _fate_of_readings(self) -> str:
        if self.readings_count:
            return "Their readings still count."
        return "Their readings no longer count."


ROSTER_KINDS: tuple[type[Correction], ...] = (
    ExaminerAdded,
    ExaminerRenamed,
    ExaminersMerged,
    ExaminerRetired,
)
