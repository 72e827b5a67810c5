"""The millimetres in a study's definition of a gummy smile."""

import re

_LENGTH = re.compile(r"(\d+(?:[.,]\d+)?)[\s-]*(?:mm\b|mil+[ií]m[eè]t)", re.IGNORECASE)
_MORE_THAN = re.compile(
    r"(?:>|\b(?:than|over|above|beyond|exceed\w*|excess of))\s*$", re.IGNORECASE
)
_NOT_LESS_THAN = re.compile(r"\bnot? (?:less|fewer) than\s*$", re.IGNORECASE)


def label_by_rule(definition: str, gum_mm: float) -> str | None:
    """The label, "gummy" or "normal", that a definition gives to a measured smile.

    The rule is the first length in the definition; without one, this gives None. The
    measurement is rounded to a tenth of a millimetre, as the examiner sees it.

    >>> label_by_rule("3 mm or more of gum", 3.0)
    'gummy'
    >>> label_by_rule("more than 3 mm of gum", 3.0)
    'normal'
    """
    found = _LENGTH.search(definition)
    if not found:
        return None
    limit = float(found[1].replace(",", "."))
    shown = round(gum_mm, 1)
    if shown != limit:
        return "gummy" if shown > limit else "normal"
    before = definition[: found.start()]
    must_exceed = _MORE_THAN.search(before) and not _NOT_LESS_THAN.search(before)
    return "normal" if must_exceed else "gummy"
