"""Keeping patients, photos' names and paths out of the words that a report prints."""

import re
from collections.abc import Mapping

from napari_dental.study import Study
from napari_dental.study.tags import CAUSES, Tag

WITHHELD = "[withheld]"
_DRIVE = r"\b[a-z]:[\\/]"
_NETWORK_SHARE = r"\\\\"
_ROOT_OR_HOME = r"(?<![\w<])~?/(?=\S)"
# A path may hold spaces, so it runs to the end of the text.
_PATH = rf"(?:{_DRIVE}|{_NETWORK_SHARE}|{_ROOT_OR_HOME}).*"
_LETTER_OR_DIGIT = r"[^\W_]"


def publishable_causes(study: Study, tags: Mapping[str, Tag]) -> dict[str, str]:
    """Each tag's cause by photo id, with what is private withheld from typed ones."""
    private = _private_text(study)
    causes = {}
    for photo_id, tag in tags.items():
        if tag.cause in CAUSES:
            causes[photo_id] = tag.cause
        else:
            causes[photo_id] = private.sub(WITHHELD, tag.cause)
    return causes


def _private_text(study: Study) -> re.Pattern[str]:
    """Matches a path, or a patient or a photo's name as a whole word."""
    names = set()
    for photo in study.photos.all():
        names.add(photo.name)
        if photo.patient:
            names.add(photo.patient)
    longest_first = sorted(names, key=len, reverse=True)
    any_name = "|".join(re.escape(name) for name in longest_first)
    whole_word = rf"(?<!{_LETTER_OR_DIGIT})(?:{any_name})(?!{_LETTER_OR_DIGIT})"
    return re.compile(f"{_PATH}|{whole_word}", re.IGNORECASE)
