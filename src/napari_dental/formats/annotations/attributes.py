"""Finding a caries grade among the attributes of a shape."""

import re
from collections.abc import Mapping

_GRADE_WORDS = {"grade", "severity", "caries"}
_FILLER_WORDS = {"lesion", "tooth", "code", "score", "class", "level", "stage"}
# ICDAS has codes for these too.
_NOT_CARIES = re.compile("restor|sealant|activ", re.IGNORECASE)
_NAMES_A_LESION = re.compile(
    r"icdas[\s_-]*[1-6]|(non[\s_-]*)?cavitated|caries|carious", re.IGNORECASE
)
_UNSET_IN_CVAT = "__undefined__"


def is_grade_name(name: str) -> bool:
    """True for "ICDAS code" and "Severity", but not for "mobility grade"."""
    if _NOT_CARIES.search(name):
        return False
    if "icdas" in name.casefold():
        return True
    words = set(re.findall("[a-z]+", name.casefold()))
    return bool(words & _GRADE_WORDS) and words <= _GRADE_WORDS | _FILLER_WORDS


def grade_in(attributes: Mapping[str, object]) -> str | None:
    """The grade as text: empty if it was left blank, and None if there is none.

    Grades that differ are joined, so that the user is asked what they mean.
    """
    found = [_grade_of(name, value) for name, value in attributes.items()]
    grades = [grade for grade in found if grade is not None]
    if not grades:
        return None
    codes = [grade for grade in grades if grade.startswith("ICDAS ")]
    given = set(codes or grades) - {""}
    return " / ".join(sorted(given))


def _grade_of(name: str, value: object) -> str | None:
    text = str(value).strip()
    if text.casefold() == "true":  # a ticked box, which is named after its grade
        return name if _NAMES_A_LESION.fullmatch(name) else None
    if text.casefold() == "false":
        return None
    if not is_grade_name(name):
        return text if _NAMES_A_LESION.fullmatch(text) else None
    if value is None or text == _UNSET_IN_CVAT:
        return ""
    text = re.sub(r"^(\d+)\.0$", r"\1", text)
    if "icdas" in name.casefold() and text.isdecimal():
        return f"ICDAS {text}"
    return text
