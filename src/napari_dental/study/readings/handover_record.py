"""The history's record of readings that were made under a colleague's name."""

from typing import TYPE_CHECKING

from napari_dental.core.wording import count
from napari_dental.study.readings.swaps import ReadingsSwapped

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class ReadingsHandedOver(ReadingsSwapped):
    kind = "readings handed over"

    name: str
    to_name: str

    def describe(self, study: "Study") -> str:
        readings = count(len(self.photos), "reading")
        return f"Handed {readings} over from {self.name} to {self.to_name}."

    def describe_for_report(self) -> str:
        readings = count(len(self.photos), "reading")
        return f"{readings} under a colleague's name went to the examiner who had read."
