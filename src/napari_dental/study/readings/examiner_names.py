"""Examiners' names, which are also the names of their folders."""

import re
import unicodedata
from difflib import SequenceMatcher

from pathvalidate import is_valid_filename

from napari_dental.errors import UserError

RESERVED_NAMES = ("consensus", "detector", "reference")
"""Other sources of answers, which no examiner may be called."""

_LONGEST_NAME = 120

_TITLES = {"dr", "dra", "prof", "mr", "mrs", "ms"}
_LEAST_LIKENESS = 0.75
_SHORTEST_MISTYPED_NAME = 3
# The number in "Rater 2" or "R2", or the letter in "Examiner B".
_SERIAL_MARK = re.compile(r"(\d+|\b[a-z])$")

# What sync tools and file managers add to the name of a copy.
_COPY_MARK = re.compile(r"\W*(\(\d+\)|copy( of| \d+)?|\(copy\)|.*conflict.*)\W*")
_STARTS_OF_A_COPY_MARK = ("(", "[", "-", "_", ".", "copy")


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or the encoding of accents."""
    single_spaced = " ".join(name.split())
    return unicodedata.normalize("NFC", single_spaced.casefold())


def look_alike(first: str, second: str) -> bool:
    """Whether two names may be one person's, mistyped or shortened.

    >>> look_alike("Ana", "Anna"), look_alike("Dr José Silva", "jose")
    (True, True)
    >>> look_alike("Ana", "Ben"), look_alike("Rater 1", "Rater 2")
    (False, False)
    """
    first_words = _plain_words(first)
    second_words = _plain_words(second)
    if not first_words or not second_words:
        return False
    shared_words = set(first_words) & set(second_words)
    if shared_words in (set(first_words), set(second_words)):
        return True
    first = " ".join(first_words)
    second = " ".join(second_words)
    if _are_of_one_series(first, second):
        return False
    likeness = SequenceMatcher(None, first, second).ratio()
    return likeness >= _LEAST_LIKENESS or _differ_by_one_slip(first, second)


def _plain_words(name: str) -> list[str]:
    """A name's words, without case, accents, punctuation or titles."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    letters = [letter for letter in decomposed if not unicodedata.combining(letter)]
    words = re.findall(r"[^\W_]+", "".join(letters))
    return [word for word in words if word not in _TITLES]


def _are_of_one_series(first: str, second: str) -> bool:
    if not _SERIAL_MARK.search(first) or not _SERIAL_MARK.search(second):
        return False
    return _SERIAL_MARK.sub("", first) == _SERIAL_MARK.sub("", second)


def _differ_by_one_slip(first: str, second: str) -> bool:
    """Whether one letter is wrong, or letters are swapped. Short names need this."""
    if len(first) != len(second) or len(first) < _SHORTEST_MISTYPED_NAME:
        return False
    wrong_letters = sum(a != b for a, b in zip(first, second, strict=True))
    return wrong_letters == 1 or sorted(first) == sorted(second)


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
