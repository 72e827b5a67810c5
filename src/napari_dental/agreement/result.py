"""A study's agreement, and the tables in which it is shown and exported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from napari_dental.agreement.grades import GradeAgreement, GradeComparison
from napari_dental.agreement.measurements import MeasurementAgreement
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
    "photos": "Photos that half or more found affected",
}
WEIGHTED = {
    "krippendorff_alpha_ordinal",
    "gwet_ac2_linear",
    "gwet_ac2_quadratic",
    "linear_kappa",
    "quadratic_kappa",
}
# For the tables that have a row for each threshold or question.
BRIEF_FIGURES = ("fleiss_kappa", "gwet_ac1", "percent_agreement")
BRIEF_PAIR_FIGURES = ("kappa", "percent_agreement")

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
    """On the study's own scale, or on the one grouping that was asked for."""
    groupings: dict[str, GradeAgreement]
    """On the classes of each of that scale's groupings, the main one first."""
    thresholds: dict[str, GradeAgreement]
    """On absent against present, by the name of the lowest grade that is present."""
    against_others: list[GradeComparison]
    finding: str
    """The scale's word for what one outline goes round."""
    questions: dict[str, GradeAgreement] = Field(default_factory=dict)
    """On each further question that was answered, by its name."""
    special_codes: GradeAgreement | None = None
    """On whether a photo gets a grade or a special code, and which code."""
    outlines: OutlineAgreement | None = None
    measurements: list[MeasurementAgreement] = Field(default_factory=list)
    synthetic: bool = False
    readings_of_unknown_blindness: int = 0
    """Of a study's readings that count, those made outside the plugin."""
    edited_readings: int = 0
    """Changed after another answer was seen, so that their earlier answer counts."""

    @property
    def merged(self) -> GradeAgreement | None:
        """The figures on the main grouping, if the scale has one."""
        return next(iter(self.groupings.values()), None)

    def summary(self) -> list[str]:
        """The sentences that must go wherever the figures do."""
        measured = [each.summary() for each in self.measurements]
        sentences = [self.headline, *measured, *self.notes]
        return [SYNTHETIC_NOTICE, *sentences] if self.synthetic else sentences

    def as_json(self) -> dict[str, Any]:
        """All the figures, with those of `own` at the top level."""
        merged = {"merged": self.merged.model_dump() if self.merged else None}
        rest = self.model_dump(exclude={"own", "finding"})
        return rest | merged | self.own.model_dump()

    def matrices(self) -> dict[str, Matrix]:
        """What a heat map can show, by name; the first is the one to lead with."""
        matrices = {}
        for field, name in _that_apply(GRADE_FIGURES, self.own).items():
            matrices[name] = _matrix(self.own, field)
        for figures in self.groupings.values():
            matrices[f"Cohen's kappa, {figures.title}"] = _matrix(figures, "kappa")
        if self.outlines and self.outlines.has_drawings:
            for field, name in OVERLAP_FIGURES.items():
                matrices[name] = _matrix(self.outlines, field)
        if self.outlines and self.outlines.clicked:
            matrices["Dice, clicked outlines"] = _matrix(self.outlines.clicked, "dice")
        return matrices

    def tables(self) -> dict[str, ResultTable]:
        """The tables that have rows, by title."""
        measured = _by_title(each.table() for each in self.measurements)
        return self.grade_and_outline_tables() | measured

    def grade_and_outline_tables(self) -> dict[str, ResultTable]:
        """The same without those on measurements, which go beside their plots."""
        thresholds = list(self.thresholds.values())
        further = self._on_further_answers()
        tables = [
            self._overall_table(),
            _brief_table("At each threshold", "Threshold", thresholds),
            _brief_table("Further answers", "Answer", further),
        ]
        for figures in self._on_each_scale():
            pairs_title = f"Pairs, {figures.title}"
            retests_title = f"Re-test, {figures.title}"
            tables.append(_grade_table(pairs_title, figures.pairs, figures))
            tables.append(_grade_table(retests_title, figures.retests, figures))
        tables += [
            _brief_pairs_table("Pairs, at each threshold", "Threshold", thresholds),
            _brief_pairs_table("Pairs, further answers", "Answer", further),
            self._against_others_table(),
        ]
        if self.outlines and self.outlines.has_drawings:
            tables += _outline_tables(self.outlines, self.finding)
        return _by_title(tables)

    def cross_tables(self) -> dict[str, ResultTable]:
        """The counts behind every comparison, for each scale and question, by title."""
        voted_on = self.merged or self.own
        tables = []
        for figures in self._on_each_scale() + self._on_further_answers():
            comparisons = figures.pairs + figures.retests
            if figures is voted_on:
                comparisons += self.against_others
            tables.append(_cross_table(figures, comparisons))
        return _by_title(tables)

    def _on_each_scale(self) -> list[GradeAgreement]:
        return [self.own, *self.groupings.values()]

    def _on_further_answers(self) -> list[GradeAgreement]:
        codes = [self.special_codes] if self.special_codes else []
        return [*self.questions.values(), *codes]

    def _against_others_table(self) -> ResultTable:
        """The vote is on the main grouping, whose kappas are not the grades'."""
        title = "Against the others' consensus"
        table = _grade_table(title, self.against_others, self.merged or self.own)
        if self.merged is None:
            return table
        rows = [[*row, self.merged.title] for row in table.rows]
        return ResultTable(title, [*table.header, "On"], rows, percent=False)

    def _overall_table(self) -> ResultTable:
        scales = self._on_each_scale()
        scale_headings = [f"On {figures.title}" for figures in scales]
        header = ["Statistic", *scale_headings, "Photos"]
        photos = self.own.fleiss_kappa.n
        rows = []
        if photos:
            for field, name in _that_apply(OVERALL_FIGURES, self.own).items():
                estimates = [getattr(figures, field) for figures in scales]
                rows.append([name, *estimates, photos])
        return ResultTable("All examiners", header, rows, percent=False)


def has_near_misses(figures: GradeAgreement) -> bool:
    """Whether weights can matter. On two grades they repeat the unweighted figures."""
    return figures.ordered and len(figures.grades) > 2


def _that_apply(headings: Mapping[str, str], figures: GradeAgreement) -> dict[str, str]:
    """The headings, without those of weighted statistics where those add nothing."""
    return {
        field: heading
        for field, heading in headings.items()
        if has_near_misses(figures) or field not in WEIGHTED
    }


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


def _grade_table(
    title: str, comparisons: Sequence[GradeComparison], figures: GradeAgreement
) -> ResultTable:
    """Comparisons that are on the same scale as `figures`."""
    headings = PAIR_COLUMNS | {"photos": "Photos"} | _that_apply(GRADE_FIGURES, figures)
    return _table_of_fields(title, headings, comparisons)


def _brief_table(
    title: str, heading: str, each_row: Sequence[GradeAgreement]
) -> ResultTable:
    """All examiners' chief figures, with a row for each threshold or question."""
    header = [heading, *(OVERALL_FIGURES[field] for field in BRIEF_FIGURES), "Photos"]
    rows = []
    for figures in each_row:
        photos = figures.fleiss_kappa.n
        if photos:
            estimates = [getattr(figures, field) for field in BRIEF_FIGURES]
            rows.append([figures.title, *estimates, photos])
    return ResultTable(title, header, rows, percent=False)


def _brief_pairs_table(
    title: str, heading: str, each_part: Sequence[GradeAgreement]
) -> ResultTable:
    """Each pair's and re-test's chief figures, for each threshold or question."""
    headings = PAIR_COLUMNS | {"photos": "Photos"}
    headings |= {field: GRADE_FIGURES[field] for field in BRIEF_PAIR_FIGURES}
    rows = []
    for figures in each_part:
        for comparison in figures.pairs + figures.retests:
            cells = [getattr(comparison, field) for field in headings]
            rows.append([figures.title, *cells])
    return ResultTable(title, [heading, *headings.values()], rows, percent=False)


def _cross_table(
    figures: GradeAgreement, comparisons: Sequence[GradeComparison]
) -> ResultTable:
    """The comparisons one beneath the other, with the examiner's grades as rows."""
    header = ["Examiner", "Against", "Examiner's grade", *figures.grades]
    rows = []
    for comparison in comparisons:
        for grade, counts in zip(figures.grades, comparison.cross_table, strict=True):
            rows.append([comparison.examiner, comparison.against, grade, *counts])
    title = f"Cross-tables, {figures.title}"
    return ResultTable(title, header, rows, percent=False)


def _outline_rows(outlines: OutlineComparisons) -> list[OutlineComparison]:
    rows = outlines.pairs + outlines.retests
    # With a single pair, the row for all pairs would only repeat it.
    return [outlines.overall, *rows] if len(outlines.pairs) > 1 else rows


def _outline_tables(outlines: OutlineAgreement, finding: str) -> list[ResultTable]:
    overlap = PAIR_COLUMNS | DRAWING_COUNTS | OVERLAP_FIGURES
    edges = PAIR_COLUMNS | {
        "dice_where_both": "Dice where both drew",
        "hausdorff_95": f"Hausdorff 95 ({outlines.unit})",
        "lesions_matched": f"{finding.capitalize()}s matched",
        "area_icc": "ICC(2,1) of area",
    }
    unclicked = _outline_rows(outlines)
    clicked = _outline_rows(outlines.clicked) if outlines.clicked else []
    staple = outlines.staple if outlines.pairs else []
    return [
        _table_of_fields("Overlap of outlines", overlap, unclicked),
        _table_of_fields(f"Edges, {finding}s and areas", edges, unclicked),
        _table_of_fields("Overlap of clicked outlines", overlap, clicked),
        _table_of_fields("Edges of clicked outlines", edges, clicked),
        _table_of_fields("STAPLE, by pixel", STAPLE_COLUMNS, staple),
    ]
