"""Keeping patients, photos' names and paths out of words that will be published."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from napari_dental.study.corrections.kinds import PhotosEdited

if TYPE_CHECKING:
    from napari_dental.study.folder import Study

WITHHELD = "[withheld]"
_DRIVE = r"\b[a-z]:[\\/]"
_NETWORK_SHARE = r"\\\\"
_ROOT_OR_HOME = r"(?<![\w<])~?/(?=\S)"
# A path may hold spaces, so it runs to the end of the text.
_PATH = rf"(?:{_DRIVE}|{_NETWORK_SHARE}|{_ROOT_OR_HOME}).*"
_LETTER_OR_DIGIT = r"[^\W_]"


class PrivateText:
    """Every photo's name and patient that a study holds, corrected ones included."""

    def __init__(self, study: "Study") -> None:
        names: set[object] = set()
        for photo in study.photos.all_as_added():
            names.update([photo.name, photo.source, photo.patient])
        for entry in study.history.entries():
            if entry.kind == PhotosEdited.kind:
                edits = study.history.read(entry, PhotosEdited).photos.values()
                names.update(edit.after.get("patient") for edit in edits)
        self._names = {str(name): str(name).casefold() for name in names if name}

    def published_reasons(self, reasons: Iterable[str]) -> dict[str, str]:
        """What to print for each typed reason. "Blurred." and "blurred" are one."""
        spellings: dict[str, str] = {}
        published = {}
        for reason in sorted(set(reasons)):
            tidy = " ".join(self.withheld_from(reason).split()).rstrip(".")
            published[reason] = spellings.setdefault(tidy.casefold(), tidy)
        return published

    def withheld_from(self, text: str) -> str:
        """`text` without any path, or any patient or photo's name as a whole word."""
        folded_text = text.casefold()
        present = [
            name for name, folded in self._names.items() if folded in folded_text
        ]
        patterns = [_PATH]
        for name in sorted(present, key=len, reverse=True):
            whole_word = (
                rf"(?<!{_LETTER_OR_DIGIT}){re.escape(name)}(?!{_LETTER_OR_DIGIT})"
            )
            patterns.append(whole_word)
        return re.sub("|".join(patterns), WITHHELD, text, flags=re.IGNORECASE)
