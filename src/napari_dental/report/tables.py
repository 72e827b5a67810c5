"""An evaluation's tables, which the commands, the dock and the report all show."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from napari_dental.caries.evaluation import (
    OUTCOMES_TITLE,
    OVERLAP_NAMES,
    DetectorEvaluation,
)
from napari_dental.caries.peers import ExaminerAndDetector
from napari_dental.core.estimate import Estimate
from napari_dental.core.result_table import ResultTable
from napari_dental.metrics.predictions import Metrics, Predictions
from napari_dental.metrics.two_by_two import TwoByTwo
from napari_dental.report.evaluation import StudyEvaluation
from napari_dental.smile.evaluation import SmileEvaluation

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
DETECTION_METRICS = (*HEADLINE_METRICS, "balanced_accuracy", "precision", "f1")


def evaluation_tables(
    evaluation: StudyEvaluation, peers: Mapping[str, ExaminerAndDetector] | None = None
) -> list[ResultTable]:
    """Every table that has something to show, in the order of the `evaluate` command.

    `peers` is what `caries.peers.beside_examiners` gives, and adds their table.
    """
    matrices = [
        confusion_table(title, predictions)
        for title, predictions in evaluation.matrices.items()
        if predictions.photos
    ]
    if isinstance(evaluation, SmileEvaluation):
        tables = [*matrices, disputes_table(evaluation), smile_table(evaluation)]
    else:
        tables = [
            disputes_table(evaluation),
            *matrices,
            detection_table(evaluation),
            grades_table(evaluation),
            clicked_table(evaluation),
            peers_table(peers or {}),
        ]
    return [table for table in tables if table.rows]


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


def outcomes_table(evaluation: DetectorEvaluation) -> ResultTable:
    return confusion_table(OUTCOMES_TITLE, evaluation.matrices[OUTCOMES_TITLE])


def disputes_table(evaluation: StudyEvaluation) -> ResultTable:
    """The ends of the headline's ranges. It has no rows while no dispute is open."""
    rows = []
    if evaluation.disputes:
        ranges = dict(evaluation.headline)
        for name in HEADLINE_METRICS:
            rows.append([METRIC_TITLES[name], ranges[name].worst, ranges[name].best])
    is_of_smiles = isinstance(evaluation, SmileEvaluation)
    measure = "Measure" if is_of_smiles else f"By {evaluation.leading_rule}"
    header = [measure, "At worst", "At best"]
    return ResultTable("Once the disputes are settled", header, rows)


def detection_table(evaluation: DetectorEvaluation) -> ResultTable:
    """The detector's metrics by both rules, with the headline's rule first."""
    columns = {
        "By overlap": dict(evaluation.by_overlap.metrics),
        "By presence": dict(evaluation.by_presence.metrics),
    }
    if evaluation.leading_rule == "presence":
        columns = dict(reversed(columns.items()))
    rows = []
    for name in DETECTION_METRICS:
        estimates = [column[name] for column in columns.values()]
        rows.append([METRIC_TITLES[name], *estimates])
    title = "Detection, undisputed photos" if evaluation.disputes else "Detection"
    return ResultTable(title, ["Measure", *columns], rows)


def smile_table(evaluation: SmileEvaluation) -> ResultTable:
    rows = list(estimates_by_title(evaluation.by_presence.metrics).items())
    return ResultTable("The CNN's detection of gummy", ["Measure", "Estimate"], rows)


def clicked_table(evaluation: DetectorEvaluation) -> ResultTable:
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
    header = ["Outlines", "Teeth", "Sensitivity", mean_overlap]
    return ResultTable("Clicked and other outlines", header, rows)


def grades_table(evaluation: DetectorEvaluation) -> ResultTable:
    """Each settled carious tooth is in one row."""
    by_name = dict(evaluation.by_grade)
    if evaluation.with_class_tied:
        by_name["class tied"] = evaluation.with_class_tied
    rows = [
        [name, overlap.n, overlap, presence.n, presence]
        for name, (overlap, presence) in by_name.items()
    ]
    header = ["Grade", "Teeth for overlap", "By overlap", "All teeth", "By presence"]
    return ResultTable("Sensitivity by grade", header, rows)


def cut_offs_table(evaluation: DetectorEvaluation) -> ResultTable:
    rows = [
        [f"{100 * cut_off:g}%", sensitivity]
        for cut_off, sensitivity in evaluation.by_cut_off.items()
    ]
    return ResultTable("Moving the cut-off", ["Overlap above", "Sensitivity"], rows)


def peers_table(peers: Mapping[str, ExaminerAndDetector]) -> ResultTable:
    """A row for each examiner, and under it one for the detector on the same teeth."""
    rows = []
    for examiner, scored in peers.items():
        rows.append(_peer_row(examiner, scored.examiner))
        rows.append(_peer_row("↳ detector", scored.detector))
    header = ["Reader", "n", "Sensitivity", "Specificity"]
    return ResultTable("Against the other examiners", header, rows)


def _peer_row(name: str, two_by_two: TwoByTwo) -> list[object]:
    metrics = two_by_two.metrics
    return [name, metrics.accuracy.n, metrics.sensitivity, metrics.specificity]


def causes_table(photos_by_cause: Counter[str]) -> ResultTable:
    rows = photos_by_cause.most_common()
    return ResultTable("Causes of error", ["Cause", "Photos"], rows)
