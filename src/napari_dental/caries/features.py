"""The feature tables: a row for each tooth, and a row for each lesion."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple

import pandas as pd

from napari_dental.agreement.reference import References, references
from napari_dental.caries.batch import detect_study, detector_for
from napari_dental.caries.detection import Detection
from napari_dental.caries.shape import (
    SPECK,
    Form,
    Lesion,
    lesions_in,
    tooth_area,
    tooth_form,
    without_specks,
)
from napari_dental.caries.sources import markings_of
from napari_dental.core.marking import Marking
from napari_dental.core.scale import Scale
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Photo, Study

SPECKS = (
    f"A mark under {SPECK:.1%} of the tooth's area is a speck and is not measured, "
    "unless it is the tooth's largest"
)
# Each column's kind of unit, and its meaning.
DICTIONARY = {
    "photo": ("", "The photo's name"),
    "patient": ("", "From the photo table"),
    "tooth": ("", "FDI number, from the photo table"),
    "reference_grade": (
        "",
        "The panel's decision, else the consensus; empty where there is neither",
    ),
    "grade": (
        "",
        "As given by whoever made these outlines; a tooth's is that of its worst lesion",
    ),
    "lesions": ("count", f"Separate lesions on the tooth. {SPECKS}"),
    "lesion": ("", "The lesion's number on its tooth, the largest first"),
    "length": (
        "length",
        "Long side of the smallest rectangle, at any angle, around the (largest) lesion",
    ),
    "width": ("length", "Short side of that rectangle"),
    "smoothness": (
        "ratio",
        "Perimeter of the (largest) lesion's convex hull over its own; 1 if convex",
    ),
    "area_ratio": (
        "ratio",
        "Lesion area over the tooth's area; in a tooth's row, of all its lesions",
    ),
    "convex_area": ("area", "Area of the (largest) lesion's convex hull"),
    "area": ("area", "Lesion area; in a tooth's row, of all its lesions"),
    "thickness": (
        "length",
        "Diameter of the largest circle inside the (largest) lesion",
    ),
    "units": (
        "",
        "mm if every photo has a scale, else tooth: fractions of the tooth's size",
    ),
}
MEASURED = (
    "length",
    "width",
    "smoothness",
    "area_ratio",
    "convex_area",
    "area",
    "thickness",
)
FIVE = MEASURED[:5]
"""The features of Duong et al."""
UNITS = {
    "mm": {"length": "mm", "area": "mm²"},
    "tooth": {
        "length": "fraction of the square root of the tooth's area",
        "area": "fraction of the tooth's area",
    },
}


def measures(
    form: Form, tooth: int | None, mm_per_pixel: float | None = None
) -> dict[str, float]:
    """In millimetres, or else in fractions of the `tooth`'s area. NaN marks what neither can give."""
    if not form.area:
        return dict.fromkeys(MEASURED, 0.0)
    whole = tooth or float("nan")
    values = form.scaled(mm_per_pixel or whole**-0.5)._asdict() | {
        "area_ratio": form.area / whole
    }
    return {name: values[name] for name in MEASURED}


class Row(NamedTuple):
    """A line of a table, with what to show when it is selected."""

    photo: Photo
    marking: Marking
    lesion: Lesion | None
    cells: dict[str, Any]


@dataclass(frozen=True)
class Features:
    of: str
    units: str
    teeth: list[Row]
    lesions: list[Row]
    notes: list[str]
    problems: list[str]

    def summary(self) -> str:
        units = (
            "millimetres"
            if self.units == "mm"
            else "fractions of the tooth's size, as not every photo has a scale"
        )
        measured = f"{count(len(self.teeth), 'tooth', 'teeth')} and {count(len(self.lesions), 'lesion')}"
        return " ".join(
            [f"Measured {measured}, in {units}.", f"{SPECKS}.", *self.notes]
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """The sheets of the export."""
        meanings = [
            (name, UNITS[self.units].get(kind, kind), meaning)
            for name, (kind, meaning) in DICTIONARY.items()
        ]
        return {
            "teeth": _frame(self.teeth, without="lesion"),
            "lesions": _frame(self.lesions, without="lesions"),
            "dictionary": pd.DataFrame(meanings, columns=["column", "unit", "meaning"]),
        }


def _frame(rows: list[Row], without: str) -> pd.DataFrame:
    columns = [name for name in DICTIONARY if name != without]
    return pd.DataFrame([row.cells for row in rows], columns=columns).astype(
        {"tooth": "Int64"}
    )


def features_of(
    study: Study, of: str = "detector", progress: Progress = silent
) -> Features:
    """Measure the outlines of an examiner, the consensus, the reference or the detector."""
    study.require_caries_study()
    markings, reference = markings_of(study, of, progress), references(study, progress)
    left_out = markings.left_out | {
        id: "graded without an outline"
        for id, marking in markings.by_photo.items()
        if not marking.lesions
    }
    if markings.of == "detector":
        left_out |= {
            id: "with no tooth found"
            for id, found in markings.by_photo.items()
            if not found.tooth
        }
    photos = [
        photo
        for photo in study.cases()
        if photo.id in markings.by_photo and photo.id not in left_out
    ]
    omissions = References(left_out=left_out).omissions()
    if not photos:
        raise UserError(
            f"{study.folder.name} has no outlines of '{markings.of}' to measure. {omissions}".strip()
        )
    outlined = measurable(study, photos, markings.by_photo, reference, progress)
    scales = _scales(study, photos, progress)
    units, teeth, lesions = "mm" if scales else "tooth", [], []
    for photo in track(photos, progress, "Measuring"):
        marking, truth = outlined[photo.id], reference.by_photo.get(photo.id)
        own = lesions_in(marking.lesions) if marking.lesions else []
        size = tooth_area(marking), scales.get(photo.id)
        cells = {
            "photo": photo.name,
            "patient": photo.patient,
            "tooth": photo.tooth,
            "units": units,
        }
        cells["reference_grade"] = (
            _name(study.scale.merged, truth, truth.grade) if truth else None
        )
        whole = {
            "grade": _name(markings.scale, marking, marking.grade),
            "lesions": len(own),
        }
        teeth.append(
            Row(photo, marking, None, cells | whole | measures(tooth_form(own), *size))
        )
        for number, lesion in enumerate(own, 1):
            part = {
                "grade": _name(markings.scale, marking, lesion.grade),
                "lesion": number,
            }
            lesions.append(
                Row(photo, marking, lesion, cells | part | measures(lesion.form, *size))
            )
    notes = [omissions]
    if blank := sum(pd.isna(row.cells["area_ratio"]) for row in teeth):
        notes.append(
            f"Without a tooth outline, some cells are empty for {count(blank, 'photo')}."
        )
    return Features(
        markings.of, units, teeth, lesions, list(filter(None, notes)), markings.problems
    )


def measurable(
    study: Study,
    photos: list[Photo],
    markings: Mapping[str, Marking],
    reference: References,
    progress: Progress,
) -> dict[str, Marking]:
    """The markings without their specks, and each with a tooth outline.

    That outline is its own, else the examiners' majority, else the detector's.
    """
    drawn = {
        p.id: markings[p.id].tooth or reference.by_photo.get(p.id, Marking()).tooth
        for p in photos
    }
    lacking = [
        photo
        for photo in photos
        if not drawn[photo.id] and markings[photo.id].grade != 0
    ]
    # Never a tuned model, which would pass over the patients that it learnt from.
    found = detect_study(
        study, detector_for(study.protocol.detector), lacking, progress
    ).by_photo
    ready = {}
    for id, tooth in drawn.items():
        marking = markings[id]
        teeth = marking.teeth if isinstance(marking, Detection) else 1
        if id in found:
            tooth = found[id].tooth
            teeth = found[id].teeth
        ready[id] = without_specks(marking.model_copy(update={"tooth": tooth}), teeth)
    return ready


def _name(scale: Scale, marking: Marking, grade: int | None) -> str:
    """A tie on class and the threshold method both say that there is caries, and no more."""
    classless = marking.grade is None or (
        isinstance(marking, Detection) and not marking.probabilities
    )
    return "caries" if classless and grade != 0 else scale.names[grade or 0]


def _scales(study: Study, photos: list[Photo], progress: Progress) -> dict[str, float]:
    """Each photo's millimetres to the pixel, as the examiners' median; nothing unless all have one."""
    answers = study.readings.answers(1, progress)
    ruled = {
        p.id: [r.ruler.mm_per_pixel for r in answers.done(p.id).values() if r.ruler]
        for p in photos
    }
    return (
        {id: median(scales) for id, scales in ruled.items()}
        if all(ruled.values())
        else {}
    )
