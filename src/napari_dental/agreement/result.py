"""A study's agreement, and its tables for the dock, the terminal, the workbook and the report."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from napari_dental.agreement.grades import GradeAgreement, GradeComparison
from napari_dental.agreement.outlines import (
    OutlineAgreement,
    OutlineComparison,
    OutlineComparisons,
)
from napari_dental.core.estimate import Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.study.protocol import SYNTHETIC

OVERALL = {
    "percent_agreement": "Observed agreement",
    "all_agree": "Photos where all agree",
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha_nominal": "Krippendorff's alpha, nominal",
    "krippendorff_alpha_ordinal": "Krippendorff's alpha, ordinal",
    "gwet_ac1": "Gwet's AC1",
    "gwet_ac2_linear": "Gwet's AC2, linear",
    "gwet_ac2_quadratic": "Gwet's AC2, quadratic",
}
ON_GRADES = {
    "kappa": "Cohen's kappa",
    "linear_kappa": "Linear kappa",
    "quadratic_kappa": "Quadratic kappa",
    "percent_agreement": "Observed agreement",
}
ON_AREAS = {"dice": "Dice", "iou": "IoU"}
SCALE_WORDS = {"icdas": "ICDAS codes", "merged": "merged classes"}

Matrix = dict[tuple[str, str], Estimate]
"""For each pair of examiners, in both orders; an examiner paired with themselves is their re-test."""


class Table(NamedTuple):
    """Its cells are words, counts and estimates, all of which `format` can show."""

    header: Sequence[str]
    rows: list[Sequence[object]]


class Agreement(Frozen):
    headline: str
    notes: list[str]
    """What was left out or assumed."""
    examiners: list[str]
    unblinded_readings: int
    own: GradeAgreement
    """On the study's own scale."""
    merged: GradeAgreement | None
    """On the merged classes, where the study's scale is finer."""
    against_others: list[GradeComparison]
    outlines: OutlineAgreement | None
    synthetic: bool = False
    readings_of_unknown_blindness: int = 0
    """Of a study's readings that count, those made outside the plugin."""
    edited_readings: int = 0
    """Changed after another answer was seen, so that their earlier answer counts."""

    def summary(self) -> list[str]:
        """The sentences that must go wherever the figures do."""
        return [SYNTHETIC] * self.synthetic + [self.headline, *self.notes]

    def as_json(self) -> dict[str, Any]:
        """With the figures on the study's own scale at the top."""
        return self.model_dump(exclude={"own"}) | self.own.model_dump()

    def matrices(self) -> dict[str, Matrix]:
        """What a heat map can show, by name; the first is the one to lead with."""
        matrices = {name: _matrix(self.own, field) for field, name in ON_GRADES.items()}
        if self.merged:
            matrices["Cohen's kappa, merged classes"] = _matrix(self.merged, "kappa")
        if self.outlines:
            matrices |= {
                name: _matrix(self.outlines, field) for field, name in ON_AREAS.items()
            }
        if self.outlines and self.outlines.clicked:
            matrices["Dice, clicked outlines"] = _matrix(self.outlines.clicked, "dice")
        return matrices

    def tables(self) -> dict[str, Table]:
        """By title, which is short enough for a sheet's name. A table with no rows is left out."""
        levels = {
            SCALE_WORDS.get(each.scale, "grades"): each
            for each in (self.own, self.merged)
            if each
        }
        overall: list[Sequence[object]] = [
            [
                name,
                *(getattr(level, field) for level in levels.values()),
                self.own.fleiss_kappa.n,
            ]
            for field, name in OVERALL.items()
            if self.own.fleiss_kappa.n
        ]
        tables = {
            "All examiners": Table(
                ["Statistic", *(f"On {words}" for words in levels), "Photos"], overall
            )
        }
        for words, level in levels.items():
            tables[f"Pairs, {words}"] = _on_grades(level.pairs)
            tables[f"Re-test, {words}"] = _on_grades(level.retests)
        tables["Against the others' consensus"] = _on_grades(self.against_others)
        if self.outlines:
            tables |= _on_outlines(self.outlines)
        return {title: table for title, table in tables.items() if table.rows}

    def cross_tables(self) -> dict[str, Table]:
        """Each comparison's counts, one beneath the other, with the examiner's grades as rows."""
        coarse = self.merged or self.own
        tables = {}
        for level in filter(None, (self.own, self.merged)):
            comparisons = (
                level.pairs
                + level.retests
                + (self.against_others if level is coarse else [])
            )
            tables[f"Cross-tables, {SCALE_WORDS.get(level.scale, 'grades')}"] = Table(
                ["Examiner", "Against", "Examiner's grade", *level.grades],
                [
                    [
                        each.examiner,
                        each.against,
                        level.grades[grade],
                        *each.cross_table[grade],
                    ]
                    for each, grade in product(comparisons, range(len(level.grades)))
                ],
            )
        return {title: table for title, table in tables.items() if table.rows}


def _matrix(level: GradeAgreement | OutlineComparisons, field: str) -> Matrix:
    pairs = {
        (pair.examiner, pair.against): getattr(pair, field) for pair in level.pairs
    }
    retests = {
        (retest.examiner, retest.examiner): getattr(retest, field)
        for retest in level.retests
    }
    return (
        pairs
        | {(second, first): figure for (first, second), figure in pairs.items()}
        | retests
    )


def _table(columns: Mapping[str, str], rows: Iterable[object]) -> Table:
    return Table(
        list(columns.values()),
        [[getattr(row, field) for field in columns] for row in rows],
    )


def _on_grades(comparisons: list[GradeComparison]) -> Table:
    return _table(
        {"examiner": "Examiner", "against": "Against", "photos": "Photos"} | ON_GRADES,
        comparisons,
    )


def _comparisons(outlines: OutlineComparisons) -> list[OutlineComparison]:
    everyone = [outlines.overall] if len(outlines.pairs) > 1 else []
    return [*everyone, *outlines.pairs, *outlines.retests]


def _on_outlines(outlines: OutlineAgreement) -> dict[str, Table]:
    who = {"examiner": "Examiner", "against": "Against"}
    overlap = {"both": "Both drew", "one": "One drew", "neither": "Neither"} | ON_AREAS
    lesions = {
        "dice_where_both": "Dice where both drew",
        "hausdorff_95": f"Hausdorff 95 ({outlines.unit})",
        "lesions_matched": "Lesions matched",
        "area_icc": "ICC(2,1) of area",
    }
    rows = _comparisons(outlines)
    clicked = _comparisons(outlines.clicked) if outlines.clicked else []
    skill = {
        "examiner": "Examiner",
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
    }
    return {
        "Overlap of outlines": _table(who | overlap, rows),
        "Edges, lesions and areas": _table(who | lesions, rows),
        "Overlap of clicked outlines": _table(who | overlap, clicked),
        "Edges of clicked outlines": _table(who | lesions, clicked),
        "STAPLE, by pixel": _table(skill, outlines.staple if outlines.pairs else []),
    }
