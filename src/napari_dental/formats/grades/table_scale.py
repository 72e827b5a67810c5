"""Which scale a table's entries are on, where the table itself shows it."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from napari_dental.core.scale import SCALES, Scale, ScaleName
from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.formats.grades.entries import ICCMS_CLASSES, is_code, score_of
from napari_dental.formats.grades.questions import (
    TableQuestion,
    WhichGrades,
    WhichScale,
)

_ICDAS = SCALES["icdas"]
_MERGED = SCALES["merged"]
_SHARE_BEYOND_SLIPS = 0.1
"""One mistyped 3 must not turn a table of 0, 1 and 2 into ICDAS codes."""


def shows_icdas(entries: Counter[str], headings: Collection[str]) -> bool:
    """Whether a table's numbers can only be ICDAS codes."""
    if all("icdas" in heading.casefold() for heading in headings):
        return True
    if _counts_from_one(entries, _MERGED):
        return False
    lesions = [entry for entry in entries if is_code(entry) and int(entry)]
    beyond_merged = sum(
        entries[entry] for entry in lesions if int(entry) >= len(_MERGED.grades)
    )
    every = sum(entries[entry] for entry in lesions)
    return beyond_merged > _SHARE_BEYOND_SLIPS * every


def uses_iccms(entries: Collection[str]) -> bool:
    """Moderate alone does not show it, as it may lie between mild and severe."""
    return "initial" in entries or "extensive" in entries


def check_iccms_numbers(
    path: Path,
    entries: Counter[str],
    headings: Collection[str],
    scale: ScaleName | None,
) -> None:
    """Ask about numbers under a heading such as "Ana ICCMS", where 2 is moderate."""
    is_iccms = any("iccms" in heading.casefold() for heading in headings)
    numbers = sorted(_numbers(entries) - {0})
    if is_iccms and numbers:
        raise WhichGrades(
            f"{path} has numbers under ICCMS, which may be its classes or ICDAS codes",
            [str(number) for number in numbers],
            list(SCALES[scale or "merged"].names),
            "give --scale icdas if they are ICDAS codes",
        )


def scale_of_table(
    path: Path, entries: Counter[str], mapped: Collection[str], *, icdas: bool
) -> Scale:
    """The scale to measure agreement on, when the user names none.

    `mapped` holds the grades that the user gave their own entries, and `icdas` is the
    answer of `shows_icdas`.
    """
    words = {*entries, *mapped}
    if words & set(SCALES["smile"].names):
        return SCALES["smile"]
    if icdas:
        return _ICDAS
    if uses_iccms(entries):
        raise UserError(
            f"{path} holds the ICCMS classes {listing(ICCMS_CLASSES)}, which are no "
            "scale of napari-dental; give --scale merged to read initial as "
            "non-cavitated, and both moderate and extensive as cavitated."
        )
    if "caries" in words:
        return SCALES["binary"]
    if words & {"cavitated", "noncavitated"}:
        return _MERGED
    numbers = _numbers(entries)
    if mapped or not numbers or any(entry.startswith("icdas") for entry in entries):
        return _ICDAS
    if numbers <= {0, 1}:
        binary = SCALES["binary"]
        all_known = all(score_of(entry, binary, binary) for entry in entries)
        return binary if all_known else _ICDAS
    raise _question(path, entries)


def scale_of_numbers(path: Path, entries: Counter[str], scale: Scale) -> Scale:
    """What to read numbers as, where they do not show that they are ICDAS codes."""
    numbers = _numbers(entries)
    if scale.name == "merged" and max(numbers, default=0) > 1:
        raise _question(path, entries)
    if scale.name == "binary":
        if _counts_from_one(entries, scale):
            raise WhichGrades(
                f"{path} holds 1 and 2 but no 0, so 1 may mean sound or caries",
                ["1", "2"],
                list(scale.names),
            )
        if max(numbers, default=0) > 1:
            return _ICDAS  # every number but 0 is caries, on either finer scale
    return scale


def _numbers(entries: Collection[str]) -> set[int]:
    return {int(entry) for entry in entries if is_code(entry)}


def _counts_from_one(entries: Collection[str], scale: Scale) -> bool:
    """Whether the numbers are 1, 2, ... for each grade, as statistics programs code."""
    return _numbers(entries) == set(range(1, len(scale.grades) + 1))


def _question(path: Path, entries: Counter[str]) -> TableQuestion:
    numbers = sorted(_numbers(entries))
    if _counts_from_one(entries, _MERGED):
        return WhichGrades(
            f"{path} holds 1, 2 and 3 but no 0, so 1 may be a lesion or mean sound",
            ["1", "2", "3"],
            list(_MERGED.names),
            "give --scale icdas",
        )
    higher = [number for number in numbers if number >= len(_MERGED.grades)]
    held = f"numbers up to 2, and only seldom {listing(higher)}"
    if not higher:
        held = "no number above 2"
    return WhichScale(
        f"{path} holds {held}, so 2 may be ICDAS 2, which is not cavitated, or the "
        "class cavitated",
        "give --scale icdas, or --scale merged for 0 sound, 1 non-cavitated and "
        "2 cavitated",
        ["icdas", "merged"],
    )
