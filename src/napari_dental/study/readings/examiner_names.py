"""Examiners' names, which are also the names of their folders."""

import re
import unicodedata

from pathvalidate import is_valid_filename

from napari_dental.errors import UserError

RESERVED_NAMES = ("consensus", "detector", "reference")
"""Other sources of answers, which no examiner may be called."""

_LONGEST_NAME = 120

# What sync tools and file managers add to the name of a copy.
_COPY_MARK = re.compile(r"\W*(\(\d+\)|copy( of| \d+)?|\(copy\)|.*conflict.*)\W*")
_STARTS_OF_A_COPY_MARK = ("(", "[", "-", "_", ".", "copy")


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or the encoding of accents."""
    single_spaced = " ".join(name.split())
    return unicodedata.normalize("NFC", single_spaced.casefold())


def is_sync_copy(folder: str, examiner: str) -> bool:
    """Whether a folder is named as a copy of an examiner's, such as "Ana (1)"."""
    prefix, name, suffix = name_key(folder).partition(name_key(examiner))
    if not name or (prefix and suffix):
        return False
    if suffix and not suffix.lstrip().startswith(_STARTS_OF_A_COPY_MARK):
        return False  # "Anabel (1)" is no copy of "Ana"
    return bool(_COPY_MARK.fullmatch(prefix + suffix))


def folder_name(name: str) -> str:
    """A name as typed, tidied into one that is a plain folder name on every system."""
    single_spaced = " ".join(name.split())
    tidy = unicodedata.normalize("NFC", single_spaced.rstrip(". "))
    is_valid = is_valid_filename(tidy, "universal", max_len=_LONGEST_NAME)
    if not is_valid or tidy.startswith("."):
        raise UserError(
            f"'{name}' cannot be an examiner's name; use a short one that starts with "
            'a letter and has none of \\ / : * ? " < > |.'
        )
    if name_key(tidy) in RESERVED_NAMES:
        raise UserError(
            f"'{name}' has another meaning in a study; give the examiner a different "
            "name."
        )
    return tidy
