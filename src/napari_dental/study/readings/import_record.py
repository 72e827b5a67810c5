"""The history's record of an import."""

from typing import TYPE_CHECKING

from napari_dental.core.wording import count, listing
from napari_dental.study.readings.examiner_names import name_key
from napari_dental.study.readings.swaps import ReadingsSwapped

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class ReadingsImported(ReadingsSwapped):
    kind = "readings imported"

    source: str
    """What kind of file they came from. Its name could be a patient's."""

    def describe(self, study: "Study") -> str:
        files = [file for _, file in self.files()]
        folders = dict.fromkeys(file.folder for file in files)
        examiners = listing(dict.fromkeys(map(study.readings.examiner, folders)))
        readings = count(sum(bool(file.after) for file in files), "reading")
        what = f"{readings} by {examiners} in round {self.round}, from {self.source}"
        if self._is_a_replacement():
            return f"Replaced an import with {what}."
        return f"Imported {what}."

    def describe_for_report(self) -> str | None:
        if not self._is_a_replacement():
            return None
        changed = sum(file.before != file.after for _, file in self.files())
        return f"An import was replaced, which changed {count(changed, 'reading')}."

    def still_holds(self, study: "Study") -> bool:
        """Not while a later import has replaced any of it."""
        written = {
            (photo, name_key(file.folder), file.after)
            for photo, file in self.files()
            if file.after
        }
        for later in reversed(study.history.in_force(ReadingsImported)):
            if later == self:
                break
            if later.round != self.round:
                continue
            for photo, file in later.files():
                if (photo, name_key(file.folder), file.before) in written:
                    return False
        return bool(self.photos)

    def _is_a_replacement(self) -> bool:
        return any(file.before for _, file in self.files())
