"""Examiners' names, which are also the names of their folders."""

import re
import unicodedata

from pathvalidate import is_valid_filename

from napari_dental.errors import UserError

RESERVED = ("consensus", "detector", "reference")

# What sync tools and file managers add to the name of a copy.
_COPY_MARK = re.compile(r"\W*(\(\d+\)|copy( of| \d+)?|\(copy\)|.*conflict.*)\W*")


def name_key(name: str) -> str:
    """Equal for two names that differ only in case, spacing or how their accents are encoded."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def is_sync_copy(folder: str, examiner: str) -> bool:
    """Whether a folder is named as a copy of an examiner's, such as "Ana (1)"."""
    before, found, after = name_key(folder).partition(name_key(examiner))
    if not found or (before and after):
        return False
    if after and not after.lstrip().startswith(("(", "[", "-", "_", ".", "copy")):
        return False
    return bool(_COPY_MARK.fullmatch(before + after))


def folder_name(name: str) -> str:
    """A name as typed, tidied into one that is a plain folder name on every system."""
    tidy = unicodedata.normalize("NFC", " ".join(name.split()).rstrip(". "))
    if not is_valid_filename(tidy, "universal", max_len=120) or tidy.startswith("."):
        raise UserError(
            f"'{name}' cannot be an examiner's name; use a short one that starts with a letter "
            'and has none of \\ / : * ? " < > |.'
        )
    if name_key(tidy) in RESERVED:
        raise UserError(
            f"'{name}' has another meaning in a study; give the examiner a different name."
        )
    return tidy
