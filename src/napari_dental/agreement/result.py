"""A study's agreement, and the tables in which it is shown and exported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from napari_dental.agreement.grades import GradeAgreement, GradeComparison
from napari_dental.agreement.outline_figures import (
    OutlineComparison,
    OutlineComparisons,
)
from napari_dental.agreement.outlines import OutlineAgreement
from napari_dental.core.estimate import Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.core.result_table import ResultTable
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE

# Each of these gives the heading of a field.
OVERALL_FIGURES = {
    "percent_agreement": "Observed agreement",
    "all_agree": "Photos where all agree",
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha_nominal": "Krippendorff's alpha, nominal",
    "krippendorff_alpha_ordinal": "Krippendorff's alpha, ordinal",
    "gwet_ac1": "Gwet's AC1",
    "gwet_ac2_linear": "Gwet's AC2, linear",
    "gwet_ac2_quadratic": "Gwet's AC2, quadratic",
}
PAIR_COLUMNS = {"examiner": "Examiner", "against": "Against"}
GRADE_FIGURES = {
    "kappa": "Cohen's kappa",
    "linear_kappa": "Linear kappa",
    "quadratic_kappa": "Quadratic kappa",
    "percent_agreement": "Observed agreement",
}
DRAWING_COUNTS = {"both": "Both drew", "one": "One drew", "neither": "Neither"}
OVERLAP_FIGURES = {"dice": "Dice", "iou": "IoU"}
STAPLE_COLUMNS = {
    "examiner": "Examiner",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "photos": "Photos that half or more found carious",
}

SCALE_WORDS = {"icdas": "ICDAS codes", "merged": "merged classes"}

Matrix = dict[tuple[str, str], Estimate]
"""A figure for each pair of examiners, in both orders.

An examiner who is paired with themselves has the figure of their re-test.
"""


class Agreement(Frozen):
    """How far the examiners of a study or a table agree, before any discussion."""

    headline: str
    notes: list[str]
    """What was left out or assumed."""
    examiners: list[str]
    unblinded_readings: int
    """Left out, as they were first made after another answer was seen."""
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
        sentences = [self.headline, *self.notes]
        return [SYNTHETIC_NOTICE, *sentences] if self.synthetic else sentences

    def as_json(self) -> dict[str, Any]:
        """All the figures, with those on the study's own scale at the top level."""
        return self.model_dump(exclude={"own"}) | self.own.model_dump()

    def matrices(self) -> dict[str, Matrix]:
        """What a heat map can show, by name; the first is the one to lead with."""
        matrices = {}
        for field, name in GRADE_FIGURES.items():
            matrices[name] = _matrix(self.own, field)
        if self.merged:
            matrices["Cohen's kappa, merged classes"] = _matrix(self.merged, "kappa")
        if self.outlines:
            for field, name in OVERLAP_FIGURES.items():
                matrices[name] = _matrix(self.outlines, field)
        if self.outlines and self.outlines.clicked:
            matrices["Dice, clicked outlines"] = _matrix(self.outlines.clicked, "dice")
        return matrices

    def tables(self) -> dict[str, ResultTable]:
        """The tables that have rows, by title. A title fits a worksheet's name."""
        tables = [self._overall_table()]
        for figures in self._on_each_scale():
            words = _scale_words(figures)
            tables.append(_grade_table(f"Pairs, {words}", figures.pairs))
            tables.append(_grade_table(f"Re-test, {words}", figures.retests))
        tables.append(
            _grade_table("Against the others' consensus", self.against_others)
        )
        if self.outlines:
            tables += _outline_tables(self.outlines)
        return _by_title(tables)

    def cross_tables(self) -> dict[str, ResultTable]:
        """For each scale, the counts behind every comparison of grades, by title."""
        coarsest = self.merged or self.own
        tables = []
        for figures in self._on_each_scale():
            comparisons = figures.pairs + figures.retests
            if figures is coarsest:
                comparisons += self.against_others
            tables.append(_cross_table(figures, comparisons))
        return _by_title(tables)

    def _on_each_scale(self) -> list[GradeAgreement]:
        return [self.own, self.merged] if self.merged else [self.own]

    def _overall_table(self) -> ResultTable:
        scales = self._on_each_scale()
        scale_headings = [f"On {_scale_words(figures)}" for figures in scales]
        header = ["Statistic", *scale_headings, "Photos"]
        photos = self.own.fleiss_kappa.n
        rows = []
        if photos:
            for field, name in OVERALL_FIGURES.items():
                estimates = [getattr(figures, field) for figures in scales]
                rows.append([name, *estimates, photos])
        return ResultTable("All examiners", header, rows, percent=False)


def _scale_words(figures: GradeAgreement) -> str:
    return SCALE_WORDS.get(figures.scale, "grades")


def _by_title(tables: Iterable[ResultTable]) -> dict[str, ResultTable]:
    return {table.title: table for table in tables if table.rows}


def _matrix(comparisons: GradeAgreement | OutlineComparisons, field: str) -> Matrix:
    matrix = {}
    for pair in comparisons.pairs:
        estimate = getattr(pair, field)
        matrix[pair.examiner, pair.against] = estimate
        matrix[pair.against, pair.examiner] = estimate
    for retest in comparisons.retests:
        matrix[retest.examiner, retest.examiner] = getattr(retest, field)
    return matrix


def _table_of_fields(
    title: str, headings: Mapping[str, str], records: Iterable[object]
) -> ResultTable:
    """A row for each record, and a column for each field that has a heading."""
    rows = []
    for record in records:
        rows.append([getattr(record, field) for field in headings])
    return ResultTable(title, list(headings.values()), rows, percent=False)


def _grade_table(title: str, comparisons: Sequence[GradeComparison]) -> ResultTable:
    headings = PAIR_COLUMNS | {"photos": "Photos"} | GRADE_FIGURES
    return _table_of_fields(title, headings, comparisons)


def _cross_table(
    figures: GradeAgreement, comparisons: Sequence[GradeComparison]
) -> ResultTable:
    """The comparisons one beneath the other, with the examiner's grades as rows."""
    header = ["Examiner", "Against", "Examiner's grade", *figures.grades]
    rows = []
    for comparison in comparisons:
        for grade, counts in zip(figures.grades, comparison.cross_table, strict=True):
            rows.append([comparison.examiner, comparison.against, grade, *counts])
    title = f"Cross-tables, {_scale_words(figures)}"
    return ResultTable(title, header, rows, percent=False)


def _outline_rows(outlines: OutlineComparisons) -> list[OutlineComparison]:
    rows = outlines.pairs + outlines.retests
    # With a single pair, the row for all pairs would only repeat it.
    return [outlines.overall, *rows] if len(outlines.pairs) > 1 else rows


def _outline_tables(outlines: OutlineAgreement) -> list[ResultTable]:
    overlap = PAIR_COLUMNS | DRAWING_COUNTS | OVERLAP_FIGURES
    edges = PAIR_COLUMNS | {
        "dice_where_both": "Dice where both drew",
        "hausdorff_95": f"Hausdorff 95 ({outlines.unit})",
        "lesions_matched": "Lesions matched",
        "area_icc": "ICC(2,1) of area",
    }
    unclicked = _outline_rows(outlines)
    clicked = _outline_rows(outlines.clicked) if outlines.clicked else []
    staple = outlines.staple if outlines.pairs else []
    return [
        _table_of_fields("Overlap of outlines", overlap, unclicked),
        _table_of_fields("Edges, lesions and areas", edges, unclicked),
        _table_of_fields("Overlap of clicked outlines", overlap, clicked),
        _table_of_fields("Edges of clicked outlines", edges, clicked),
        _table_of_fields("STAPLE, by pixel", STAPLE_COLUMNS, staple),
    ]
