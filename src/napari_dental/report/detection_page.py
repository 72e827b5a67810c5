"""The Detect step's page: one plain sentence, then the report's Detection section."""

from collections.abc import Iterator, Mapping
from functools import partial

from napari_dental.caries.evaluation import OUTCOMES_TITLE, DetectorEvaluation
from napari_dental.caries.peers import ExaminerAndDetector
from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.report import charts, summaries
from napari_dental.report.drawn import Heading, WindowPart
from napari_dental.report.parts import Plot
from napari_dental.report.sections import detection_parts

OUTCOMES_CAPTION = (
    "A row is the reference: the answer that the examiners or the panel settled on. "
    "Click a number to see those photos."
)


def detection_page_parts(
    evaluation: DetectorEvaluation, peers: Mapping[str, ExaminerAndDetector]
) -> Iterator[WindowPart]:
    """The table of outcomes comes first, as a figure whose cells can be clicked."""
    yield _lead_sentence(evaluation)
    yield _what_counts_as_right(evaluation)
    outcomes = {OUTCOMES_TITLE: evaluation.matrices[OUTCOMES_TITLE]}
    yield Plot("detection", OUTCOMES_CAPTION, partial(charts.confusions, outcomes))
    yield Heading("In figures")
    for part in detection_parts(evaluation, peers):
        is_outcomes = isinstance(part, ResultTable) and part.title == OUTCOMES_TITLE
        if not is_outcomes:
            yield part


def _lead_sentence(evaluation: DetectorEvaluation) -> str:
    headline = evaluation.headline
    teeth = count(headline.photos, "tooth", "teeth")
    sentence = f"The detector is right on {summaries.number_right(headline)} of {teeth}"
    if headline.accuracy.worst.value != headline.accuracy.best.value:
        disputed = count(headline.disputed, "disputed photo")
        return f"{sentence}, depending on how the panel settles {disputed}."
    return f"{sentence}."


def _what_counts_as_right(evaluation: DetectorEvaluation) -> str:
    if evaluation.leading_rule == "presence":
        return (
            "It is right if it finds no lesion on a sound tooth, or any lesion on a "
            "carious one. The place is not checked, as some lesions have no outline "
            "to check it by."
        )
    cut_off = f"{100 * evaluation.protocol.overlap_above:g}%"
    return (
        "It is right if it finds no lesion on a sound tooth or, on a carious one, "
        f"draws an outline that overlaps the examiners' by more than {cut_off}."
    )
