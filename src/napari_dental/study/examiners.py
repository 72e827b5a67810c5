"""Examiners' names, which are also the names of their folders."""

import unicodedata

from pathvalidate import is_valid_filename

from napari_dental.errors import UserError

RESERVED = ("consensus", "detector", "reference")


def name_key(name: str) -> str:
    """Equal for two names that differ only in case, spacing or how their accents are encoded."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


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
