"""The report's section on one model, and the one that sets several side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from napari_dental.core.result_table import ResultTable, percent
from napari_dental.metrics.comparison import NothingToCompare, compare
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.model import Model
from napari_dental.report import charts, comparisons, curve_charts, summaries, tables
from napari_dental.report.auc_wording import auc_title, unanswered_in_auc
from napari_dental.report.evaluation import ScoredModel
from napari_dental.report.parts import Part, Plot


def has_content(part: Part) -> bool:
    return bool(part.rows if isinstance(part, ResultTable) else part)


def titled_for(model: Model, table: ResultTable) -> ResultTable:
    if model.name.casefold() in table.title.casefold():
        return table
    return replace(table, title=f"{model.short_heading}: {table.title}")


def model_parts(scored: ScoredModel) -> Iterator[Part]:
    """All of it, in the order of the report."""
    evaluation = scored.evaluation
    yield " ".join([summaries.detection_summary(evaluation), *evaluation.notes])
    yield tables.disputes_table(evaluation)
    if evaluation.has_outlines:
        yield summaries.outcomes_sentence(evaluation)
        yield tables.outcomes_table(evaluation)
        caption = summaries.two_by_two_caption(evaluation)
    else:
        caption = f"{evaluation.model.heading} against the reference."
    yield Plot("detection", caption, partial(charts.confusions, evaluation.two_by_two))
    yield from presence_parts(evaluation)
    yield from grading_parts(evaluation)
    yield from outline_parts(scored)
    yield from probability_parts(evaluation)
    if scored.examiners:
        yield from comparisons.examiners_parts(scored.examiners)


def beyond_its_own_section(scored: ScoredModel) -> Iterator[Part]:
    """What to add for a model that was learnt here, and has a section on that."""
    yield tables.thresholds_table(scored.evaluation)
    yield from probability_parts(scored.evaluation)
    if scored.examiners:
        yield from comparisons.examiners_parts(scored.examiners)


def presence_parts(evaluation: ModelEvaluation) -> Iterator[Part]:
    yield tables.detection_table(evaluation)
    yield tables.grades_table(evaluation)
    if evaluation.looks:
        yield (
            f"{evaluation.model.heading} says what a tooth looks like. A look is not a "
            "grade, so no count in the next table is right or wrong."
        )
        yield tables.looks_table(evaluation)


def grading_parts(evaluation: ModelEvaluation) -> Iterator[Part]:
    """Nothing for a model that tells only absent from present."""
    if evaluation.grade_matrices:
        notes = [each.grouping.note for each in evaluation.groupings.values()]
        whose = f"The grades of {evaluation.model.title} against the reference."
        caption = " ".join(filter(None, [whose, *notes]))
        draw = partial(
            charts.confusions, evaluation.grade_matrices, model=evaluation.model.name
        )
        yield Plot("detection", caption, draw)
        yield tables.grading_table(evaluation)
        yield evaluation.references.how_reached()
    yield tables.thresholds_table(evaluation)


def outline_parts(scored: ScoredModel) -> Iterator[Part]:
    """Nothing unless both the model and the reference have outlines."""
    evaluation = scored.evaluation
    yield tables.clicked_table(evaluation)
    if evaluation.mean_overlap.n:
        teeth = summaries.affected(evaluation, evaluation.mean_overlap.n)
        yield (
            f"The mean overlap is {percent(evaluation.mean_overlap)}, on the {teeth} "
            f"that have an {evaluation.outline_name}."
        )
        yield summaries.lesions_sentence(evaluation)
        caption = (
            "Sensitivity, with its interval, if more or less overlap were asked for. "
            "The dashed line is what this study asks for."
        )
        yield Plot("cut-off", caption, partial(charts.cut_off, evaluation))
    if scored.peers:
        yield (
            f"Each examiner, and {evaluation.model.title} on the same teeth, by "
            "overlap with the outline that the other examiners agree on:"
        )
        yield tables.peers_table(scored.peers, evaluation.model.name)


def probability_parts(evaluation: ModelEvaluation) -> Iterator[Part]:
    """Nothing for a model without probabilities, or a study of one class."""
    if evaluation.auc.value is None:
        return
    condition = evaluation.study.scale.condition
    unanswered = unanswered_in_auc(evaluation)
    sentences = [
        f"Left: the ROC curve of {evaluation.model.title} for {condition}, "
        f"with an area (AUC) of {evaluation.auc}; the dot is the answer that was "
        "given.",
        unanswered,
        f"Right: calibration{', on the answered photos' if unanswered else ''}.",
        "On the dotted line, a probability of 80% comes true 80% of the time.",
    ]
    caption = " ".join(filter(None, sentences))
    yield Plot("roc", caption, partial(curve_charts.roc_and_calibration, evaluation))


def side_by_side_parts(models: Sequence[ScoredModel]) -> Iterator[Part]:
    """Nothing unless there are several models."""
    if len(models) < 2:
        return
    yield side_by_side_table([each.evaluation for each in models])
    yield from (unanswered_in_auc(each.evaluation) for each in models)
    pairs = []
    for first, second in combinations(models, 2):
        try:
            loaded = first.evaluation.loaded
            pairs.append(compare(first.contender, second.contender, loaded))
        except NothingToCompare:
            continue
    yield comparisons.pairs_table(pairs)
    yield comparisons.HOW_TO_READ_WITHOUT_P


def side_by_side_table(evaluations: Sequence[ModelEvaluation]) -> ResultTable:
    rows = []
    for each in evaluations:
        metrics = each.by_presence.metrics
        unanswered = sum(not case.answered for case in each.cases)
        auc = "" if each.auc.value is None else format(each.auc)
        figures = [metrics.sensitivity, metrics.specificity, auc]
        rows.append([each.model.name, len(each.cases), unanswered, *figures])
    auc = auc_title(
        each.by_presence.predictions for each in evaluations if each.has_probabilities
    )
    header = ["Model", "Photos", "No answer", "Sensitivity", "Specificity", auc]
    return ResultTable("The models, by presence", header, rows)
