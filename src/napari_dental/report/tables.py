"""An evaluation's tables, which the commands, the dock and the report all show."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from napari_dental.core.estimate import Estimate
from napari_dental.core.result_table import ResultTable
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.overlap_rule import OVERLAP_NAMES
from napari_dental.metrics.peers import ExaminerAndModel
from napari_dental.metrics.predictions import Metrics, Predictions
from napari_dental.metrics.subgroups import Subgroups
from napari_dental.metrics.two_by_two import TwoByTwo
from napari_dental.report.auc_wording import auc_title

METRIC_TITLES = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "auc": "AUC",
}
"""By the name of the field of `Metrics`."""
HEADLINE_METRICS = ("accuracy", "sensitivity", "specificity")


def evaluation_tables(
    evaluation: ModelEvaluation, peers: Mapping[str, ExaminerAndModel] | None = None
) -> list[ResultTable]:
    """Every table that has something to show, in the `evaluate` command's order."""
    matrices = [
        confusion_table(title, predictions)
        for title, predictions in evaluation.matrices.items()
        if predictions.photos
    ]
    tables = [
        disputes_table(evaluation),
        *matrices,
        detection_table(evaluation),
        grades_table(evaluation),
        looks_table(evaluation),
        thresholds_table(evaluation),
        grading_table(evaluation),
        clicked_table(evaluation),
        peers_table(peers or {}, evaluation.model.name),
    ]
    return [table for table in tables if table.rows]


def metric_titles(scored: Iterable[Predictions]) -> list[str]:
    """`METRIC_TITLES` as they head the figures of these predictions."""
    return list((METRIC_TITLES | {"auc": auc_title(scored)}).values())


def estimates_by_title(metrics: Metrics) -> dict[str, Estimate]:
    """The metrics as a table shows them, in the order of `METRIC_TITLES`."""
    by_name = dict(metrics)
    return {title: by_name[name] for name, title in METRIC_TITLES.items()}


def confusion_table(title: str, predictions: Predictions) -> ResultTable:
    header = ["Reference", *predictions.columns]
    rows = zip(predictions.classes, predictions.matrix().tolist(), strict=True)
    return ResultTable(title, header, [[name, *counts] for name, counts in rows])


def all_cells_table(matrices: Mapping[str, Predictions]) -> ResultTable:
    """One row for each cell of each confusion matrix. `matrices` is by title."""
    rows = []
    for title, predictions in matrices.items():
        for (truth, predicted), photos in np.ndenumerate(predictions.matrix()):
            reference = predictions.classes[truth]
            rows.append([title, reference, predictions.columns[predicted], int(photos)])
    header = ["Matrix", "Reference", "Result", "Photos"]
    return ResultTable("Confusion matrices", header, rows)


def outcomes_table(evaluation: ModelEvaluation) -> ResultTable:
    title = evaluation.outcomes_title
    return confusion_table(title, evaluation.matrices[title])


def disputes_table(evaluation: ModelEvaluation) -> ResultTable:
    """The ends of the headline's ranges. It has no rows while no dispute is open."""
    headlines = [evaluation.headline]
    if evaluation.leading_rule == "overlap":
        headlines.append(evaluation.headline_by_presence)
    rows = []
    for headline in headlines if evaluation.disputes else []:
        ranges = dict(headline)
        rule = f", by {headline.by}" if evaluation.has_outlines else ""
        for name in HEADLINE_METRICS:
            title = METRIC_TITLES[name] + rule
            rows.append([title, ranges[name].worst, ranges[name].best])
    header = ["Measure", "At worst", "At best"]
    return ResultTable("Once the disputes are settled", header, rows)


def detection_table(evaluation: ModelEvaluation) -> ResultTable:
    """The model's figures by each rule that applies, with the headline's rule first."""
    columns = {"By presence": evaluation.by_presence}
    if evaluation.leading_rule == "overlap":
        columns = {"By overlap": evaluation.by_overlap} | columns
    elif evaluation.has_outlines:
        columns["By overlap"] = evaluation.by_overlap
    if evaluation.where_answered:
        columns["By presence, answered photos only"] = evaluation.where_answered
    figures = [_detection_figures(column) for column in columns.values()]
    rows = [[title, *(each[title] for each in figures)] for title in figures[0]]
    if evaluation.auc.value is not None and not evaluation.has_outlines:
        aucs = [column.metrics.auc for column in columns.values()]
        rows.append([auc_title([evaluation.by_presence.predictions]), *aucs])
    title = "Detection, undisputed photos" if evaluation.disputes else "Detection"
    return ResultTable(title, ["Measure", *columns], rows)


def _detection_figures(two_by_two: TwoByTwo) -> dict[str, Estimate]:
    metrics = dict(two_by_two.metrics)
    names = (*HEADLINE_METRICS, "balanced_accuracy")
    return {METRIC_TITLES[name]: metrics[name] for name in names} | {
        "Positive predictive value": metrics["precision"],
        "Negative predictive value": two_by_two.negative_predictive_value,
        METRIC_TITLES["f1"]: metrics["f1"],
    }


def smile_table(evaluation: ModelEvaluation) -> ResultTable:
    titles = metric_titles([evaluation.by_presence.predictions])
    estimates = estimates_by_title(evaluation.by_presence.metrics).values()
    rows = list(zip(titles, estimates, strict=True))
    title = f"{evaluation.model.heading}'s detection of {evaluation.classes[1]}"
    return ResultTable(title, ["Measure", "Estimate"], rows)


def looks_table(evaluation: ModelEvaluation) -> ResultTable:
    """What the model saw on the teeth of each class; no rows if it has no looks."""
    title = f"How the teeth looked to {evaluation.model.title}"
    looks = evaluation.looks
    if looks is None:
        return ResultTable(title, [], [])
    by_class = zip(looks.classes, looks.counts, strict=True)
    rows = [[name, *counts] for name, counts in by_class]
    return ResultTable(title, ["Reference", *map(str.capitalize, looks.looks)], rows)


def thresholds_table(evaluation: ModelEvaluation) -> ResultTable:
    """No rows where the model tells only absent from present."""
    rows = []
    for each in evaluation.thresholds.values():
        if each.two_by_two and each.predictions.photos:
            metrics = dict(each.two_by_two.metrics)
            figures = [metrics[name] for name in HEADLINE_METRICS]
            rows.append([each.grouping.title, each.accuracy.n, *figures])
    header = ["Counted as present", "Photos", *map(str.capitalize, HEADLINE_METRICS)]
    return ResultTable("At each threshold", header, rows if len(rows) > 1 else [])


def grading_table(evaluation: ModelEvaluation) -> ResultTable:
    """The figures of each of `grade_matrices`."""
    is_ordered = evaluation.study.scale.ordered
    rows = []
    for each in (evaluation.grades, *evaluation.groupings.values()):
        if each.predictions.photos and not each.two_by_two:
            kappa = each.weighted_kappa if is_ordered else each.kappa
            title = each.grouping.title or each.grouping.name
            figures = [each.accuracy, each.balanced_accuracy, format(kappa)]
            rows.append([title, each.accuracy.n, *figures])
    kappa_title = "Quadratic kappa" if is_ordered else "Kappa"
    header = ["Graded on", "Photos", "Exactly right", "Balanced accuracy", kappa_title]
    return ResultTable("Grading", header, rows)


def clicked_table(evaluation: ModelEvaluation) -> ResultTable:
    """The overlap with clicked outlines beside the rest; no rows if none is clicked."""
    rows = []
    clicked = evaluation.clicked
    if clicked:
        sensitivity = evaluation.by_overlap.metrics.sensitivity
        rows = [
            ["Other", sensitivity.n, sensitivity, evaluation.mean_overlap],
            ["Clicked", len(clicked.cases), clicked.sensitivity, clicked.mean_overlap],
        ]
    mean_overlap = f"Mean {OVERLAP_NAMES[evaluation.protocol.overlap]}"
    header = ["Outlines", "Teeth", "Sensitivity by overlap", mean_overlap]
    return ResultTable("Clicked and other outlines", header, rows)


def grades_table(evaluation: ModelEvaluation) -> ResultTable:
    """Each settled tooth with the condition is in one row."""
    by_name = dict(evaluation.by_grade)
    if evaluation.with_class_tied:
        by_name["severity not agreed"] = evaluation.with_class_tied
    title = "Sensitivity by grade"
    if not evaluation.has_outlines:
        found = [
            [name, each.presence.n, each.presence] for name, each in by_name.items()
        ]
        header = ["Grade", "Photos", "By presence"]
        return ResultTable(title, header, found if len(found) > 1 else [])
    rows = [
        [name, overlap.n, overlap, presence.n, presence]
        for name, (overlap, presence) in by_name.items()
    ]
    header = ["Grade", "Teeth for overlap", "By overlap", "All teeth", "By presence"]
    return ResultTable(title, header, rows)


def cut_offs_table(evaluation: ModelEvaluation) -> ResultTable:
    rows = [
        [f"{100 * cut_off:g}%", sensitivity]
        for cut_off, sensitivity in evaluation.by_cut_off.items()
    ]
    return ResultTable("Moving the cut-off", ["Overlap above", "Sensitivity"], rows)


def peers_table(peers: Mapping[str, ExaminerAndModel], model: str) -> ResultTable:
    """A row for each examiner, and under it one for the model on the same teeth."""
    rows = []
    for examiner, scored in peers.items():
        rows.append(_peer_row(examiner, scored.examiner))
        rows.append(_peer_row(f"↳ {model}", scored.model))
    header = ["Reader", "n", "Sensitivity by overlap", "Specificity"]
    return ResultTable("Against the other examiners", header, rows)


def _peer_row(name: str, two_by_two: TwoByTwo) -> list[object]:
    metrics = two_by_two.metrics
    return [name, metrics.accuracy.n, metrics.sensitivity, metrics.specificity]


def subgroups_table(groups: Subgroups) -> ResultTable:
    rows = []
    for value, group in groups.by_value.items():
        metrics = group.by_presence.metrics
        name = f"{value} (small group)" if group.is_small else value
        figures = [metrics.sensitivity, metrics.specificity]
        rows.append([name, metrics.accuracy.n, group.patients, *figures])
    header = ["Group", "Photos", "Patients", "Sensitivity", "Specificity"]
    return ResultTable(f"By {groups.column}", header, rows)


def causes_table(photos_by_cause: Counter[str]) -> ResultTable:
    rows = photos_by_cause.most_common()
    return ResultTable("Causes of error", ["Cause", "Photos"], rows)
