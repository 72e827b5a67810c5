"""The Detect step's page: one plain sentence, then the report's section on a model."""

from collections.abc import Iterable, Iterator
from functools import partial

from napari_dental.core.wording import count
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.subgroups import subgroups
from napari_dental.report import charts, comparisons, model_section, summaries, tables
from napari_dental.report.drawn import Heading, Note, WindowPart
from napari_dental.report.evaluation import ScoredModel
from napari_dental.report.parts import Part, Plot

MATRIX_CAPTION = (
    "A row is the reference: the answer that the examiners or the panel settled on. "
    "Green is right, and orange wrong. Click a number to see those photos."
)


def detection_page_parts(
    scored: ScoredModel, by: str | None = None
) -> Iterator[WindowPart]:
    """The leading matrix comes first, as a figure whose cells can be clicked.

    `by` is a column of the photo table, whose groups then follow it.
    """
    evaluation = scored.evaluation
    yield _lead_sentence(evaluation)
    yield _what_counts_as_right(evaluation)
    title, leading = next(iter(evaluation.matrices.items()))
    draw = partial(charts.confusions, {title: leading}, model=evaluation.model.name)
    yield Plot("detection", MATRIX_CAPTION, draw)
    if by:
        yield tables.subgroups_table(subgroups(evaluation, by))
    yield Note(" ".join(evaluation.notes))

    yield Heading(f"How often it finds {evaluation.study.scale.condition}")
    yield summaries.detection_summary(evaluation)
    yield tables.disputes_table(evaluation)
    yield from model_section.presence_parts(evaluation)
    yield from _headed("How well it grades", model_section.grading_parts(evaluation))
    yield from _headed("How well it outlines", model_section.outline_parts(scored))
    yield from _headed(
        "How far its probabilities can be trusted",
        model_section.probability_parts(evaluation),
    )
    if scored.examiners:
        yield Heading("Beside the examiners")
        yield from comparisons.examiners_parts(scored.examiners)


def _headed(heading: str, parts: Iterable[Part]) -> list[WindowPart]:
    """The parts under a heading, or nothing if all are empty."""
    shown = list(filter(model_section.has_content, parts))
    return [Heading(heading), *shown] if shown else []


def _lead_sentence(evaluation: ModelEvaluation) -> str:
    headline = evaluation.headline
    if headline.by == "overlap":
        right = summaries.right_by_both_rules(evaluation)
    elif evaluation.has_outlines or len(evaluation.study.scale.grades) > 2:
        right = summaries.right_on_presence(evaluation)
    else:
        photos = summaries.subjects(evaluation, headline.photos)
        right = f"right on {summaries.number_right(headline)} of {photos}"
    sentence = f"{evaluation.model.heading} is {right}"
    accuracies = (headline.accuracy, evaluation.headline_by_presence.accuracy)
    if any(each.worst.value != each.best.value for each in accuracies):
        disputed = count(headline.disputed, "disputed photo")
        return f"{sentence}, depending on how the panel settles {disputed}."
    return f"{sentence}."


def _what_counts_as_right(evaluation: ModelEvaluation) -> str:
    scale = evaluation.study.scale
    rule = f"It is right if it agrees on whether {scale.condition} is present"
    if not evaluation.has_outlines:
        return f"{rule}."
    if evaluation.leading_rule == "presence":
        return (
            f"{rule}. The place is not checked, as some {scale.finding}s have no "
            "outline to check it by."
        )
    cut_off = f"{100 * evaluation.protocol.overlap_above:g}%"
    return (
        "The first test is called “by presence”, and the second “by overlap”: an "
        f"outline matches if it overlaps the examiners' by more than {cut_off}."
    )
