"""The history's record that a colleague's copy has followed a pack."""

from typing import TYPE_CHECKING

from napari_dental.study.history.correction import Correction

if TYPE_CHECKING:
    from napari_dental.study.folder import Study


class PackFollowed(Correction):
    kind = "pack followed"
    reversible = False

    revision: int
    """The pack's, so that an older one which is opened later takes nothing back."""
    photos: tuple[str, ...] = ()
    """The ids of those that it left out."""

    def describe(self, study: "Study") -> str:
        return "Brought up to date from a reading pack."
