"""The tables of results, which the commands, the dock and the report all show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from napari_dental.caries.evaluation import Evaluation
from napari_dental.caries.peers import Peer
from napari_dental.caries.predictions import Predictions
from napari_dental.estimate import Estimate
from napari_dental.wording import count

METRICS = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "auc": "AUC",
}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    percent: bool = True
    """Whether its estimates are shown as percentages."""

    def text(self) -> list[list[str]]:
        return [
            [
                percent(c) if self.percent and isinstance(c, Estimate) else format(c)
                for c in row
            ]
            for row in self.rows
        ]


def percent(estimate: Estimate) -> str:
    """ "87.4% (84.5–90.0)", which is narrow enough for a table."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return f"{estimate:.1%}"
    return f"{estimate.value:.1%} ({100 * estimate.low:.1f}–{100 * estimate.high:.1f})"


def confusion(title: str, predictions: Predictions) -> Table:
    header = ["Reference", *(f"Called {name}" for name in predictions.classes)]
    rows = zip(predictions.classes, predictions.matrix().tolist(), strict=True)
    return Table(title, header, [[name, *counts] for name, counts in rows])


def counts(matrices: Mapping[str, Predictions]) -> Table:
    rows = [
        [title, said.classes[truth], said.classes[called], int(teeth)]
        for title, said in matrices.items()
        for (truth, called), teeth in np.ndenumerate(said.matrix())
    ]
    return Table(
        "Confusion matrices", ["Matrix", "Reference", "Called", "Photos"], rows
    )


def detection_summary(evaluation: Evaluation) -> str:
    by_overlap = evaluation.by_overlap.metrics.accuracy.n
    tally = evaluation.by_overlap if by_overlap else evaluation.by_presence
    right, rule = (
        int(tally.predictions.matrix().trace()),
        evaluation.rule if by_overlap else "presence alone",
    )
    teeth = count(tally.metrics.accuracy.n, "tooth", "teeth")
    return (
        f"The detector is right on {right:,} of {teeth} by {rule}: "
        f"sensitivity {percent(tally.metrics.sensitivity)}, specificity {percent(tally.metrics.specificity)}."
    )


def detection(evaluation: Evaluation) -> Table:
    tallies = evaluation.by_overlap, evaluation.by_presence
    names = (
        "accuracy",
        "sensitivity",
        "specificity",
        "balanced_accuracy",
        "precision",
        "f1",
    )
    rows = [
        [METRICS[name], *(getattr(tally.metrics, name) for tally in tallies)]
        for name in names
    ]
    return Table("Detection", ["Measure", "By overlap", "By presence"], rows)


def by_grade(evaluation: Evaluation) -> Table:
    rows = [
        [name, found.n, placed, found]
        for name, (placed, found) in evaluation.by_grade.items()
    ]
    return Table(
        "Sensitivity by grade", ["Grade", "n", "By overlap", "By presence"], rows
    )


def by_cut_off(evaluation: Evaluation) -> Table:
    rows = [
        [f"{100 * cut:g}%", sensitivity]
        for cut, sensitivity in evaluation.by_cut_off.items()
    ]
    return Table("Moving the cut-off", ["Overlap above", "Sensitivity"], rows)


def peers(scored: Mapping[str, Peer]) -> Table:
    rows = [
        [
            name,
            tally.metrics.accuracy.n,
            tally.metrics.sensitivity,
            tally.metrics.specificity,
        ]
        for who, peer in scored.items()
        for name, tally in ((who, peer.examiner), ("↳ detector", peer.detector))
    ]
    return Table(
        "Against the other examiners",
        ["Reader", "n", "Sensitivity", "Specificity"],
        rows,
    )


def causes(tagged: Counter[str]) -> Table:
    return Table("Causes of error", ["Cause", "Photos"], tagged.most_common())
