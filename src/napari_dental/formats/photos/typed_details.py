"""A photo's details as somebody types them, read as a table's cells would be."""

import unicodedata
from collections.abc import Mapping

from napari_dental.errors import UserError
from napari_dental.formats.photos.fdi import parse_tooth
from napari_dental.formats.tables import MISSING
from napari_dental.formats.tables.reading import names_no_patient
from napari_dental.study.corrections.kinds import Details


def details_from_text(typed: Mapping[str, str]) -> Details:
    """The details for `plan_edits`, from the text under each heading."""
    details: Details = {}
    for heading, raw_text in typed.items():
        text = unicodedata.normalize("NFC", raw_text).strip()
        if heading == "patient":
            details[heading] = None if names_no_patient(text) else text
        elif heading == "tooth":
            details[heading] = _tooth(text)
        else:
            details[heading] = text or None
    return details


def _tooth(text: str) -> int | None:
    if text.casefold() in MISSING:
        return None
    tooth = parse_tooth(text)
    if not tooth:
        raise UserError(
            f"'{text}' is not a tooth; enter one FDI number, 11–48 or 51–85, or leave "
            "it empty."
        )
    return tooth
