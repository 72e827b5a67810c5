"""The tables of results, which the commands, the dock and the report all show."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from napari_dental.caries.evaluation import OUTCOMES_TITLE, OVERLAP_NAMES, Evaluation
from napari_dental.caries.peers import ExaminerAndDetector
from napari_dental.core.result_table import ResultTable, percent
from napari_dental.core.wording import count, listing
from napari_dental.metrics.headline import Range
from napari_dental.metrics.predictions import Predictions
from napari_dental.report.evaluation import StudyEvaluation

METRICS = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "auc": "AUC",
}
HEADLINE_MEASURES = ("accuracy", "sensitivity", "specificity")
CARIOUS_OUTCOMES = {
    "found": "found",
    "poorly_outlined": "found but poorly outlined",
    "found_place_unchecked": "found with no hand-drawn outline to check the place by",
    "missed": "missed",
    "no_tooth_found": "with no tooth found",
}
TWO_BY_TWO = (
    "By overlap, a carious tooth is counted negative if its lesion was missed or "
    "poorly outlined. By presence, the lesion's place does not matter. Where no tooth "
    "was found, the answer counts as wrong."
)


def percent_range(figure: Range) -> str:
    """Like `percent`. Two ends that differ share the interval that spans both."""
    worst = figure.worst if figure.worst.value is not None else figure.best
    best = figure.best if figure.best.value is not None else figure.worst
    if worst.value == best.value:
        return percent(min(worst, best, key=lambda end: end.n))
    ends = f"{worst.value:.1%} to {best.value:.1%}"
    if worst.low is None or best.high is None:
        return ends
    return f"{ends} ({100 * worst.low:.1f}–{100 * best.high:.1f})"


def confusion(title: str, predictions: Predictions) -> ResultTable:
    header = ["Reference", *predictions.columns]
    rows = zip(predictions.classes, predictions.matrix().tolist(), strict=True)
    return ResultTable(title, header, [[name, *counts] for name, counts in rows])


def counts(matrices: Mapping[str, Predictions]) -> ResultTable:
    rows = [
        [title, said.classes[truth], said.columns[called], int(teeth)]
        for title, said in matrices.items()
        for (truth, called), teeth in np.ndenumerate(said.matrix())
    ]
    return ResultTable(
        "Confusion matrices", ["Matrix", "Reference", "Result", "Photos"], rows
    )


def detection_summary(evaluation: StudyEvaluation) -> str:
    """The headline of a caries or a smile study, with what must stand beside it."""
    sentences = [headline_sentence(evaluation)]
    if isinstance(evaluation, Evaluation):
        sentences += overlap_sentences(evaluation)
    return " ".join(sentences)


def headline_sentence(evaluation: StudyEvaluation) -> str:
    headline = evaluation.headline
    fewest = round((headline.accuracy.worst.value or 0) * headline.photos)
    most = round((headline.accuracy.best.value or 0) * headline.photos)
    right = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    if isinstance(evaluation, Evaluation):
        model = "The detector"
        if evaluation.description.kind == "custom":
            model += f" “{evaluation.description.name}”"
        rule = evaluation.overlap_rule if headline.by == "overlap" else "presence alone"
        scored = f"{count(headline.photos, 'tooth', 'teeth')} by {rule}"
        sensitivity = "sensitivity"
    else:
        model = "The CNN"
        scored = count(headline.photos, "real smile")
        sensitivity = "sensitivity for gummy"
    if headline.disputed:
        disputed = count(headline.disputed, "disputed photo")
        scored += f", depending on how the panel settles {disputed}"
    return (
        f"{model} is right on {right} of {scored}: "
        f"{sensitivity} {percent_range(headline.sensitivity)}, "
        f"specificity {percent_range(headline.specificity)}."
    )


def overlap_sentences(evaluation: Evaluation) -> list[str]:
    """The overlap figures that are not the headline, each with its teeth."""
    said = []
    hand_drawn = evaluation.by_overlap.metrics.sensitivity
    if evaluation.leading_rule == "presence" and hand_drawn.n:
        carious = evaluation.by_presence.metrics.sensitivity.n
        said.append(
            f"By {evaluation.overlap_rule}, sensitivity is {percent(hand_drawn)} on the "
            f"{hand_drawn.n:,} of {count(carious, 'carious tooth', 'carious teeth')} "
            "outlined by hand."
        )
    if evaluation.clicked:
        teeth = count(len(evaluation.clicked.cases), "tooth", "teeth")
        said.append(
            "Against clicked outlines, which flatter the detector, sensitivity by "
            f"overlap is {percent(evaluation.clicked.sensitivity)} on {teeth}."
        )
    return said


def outcomes_sentence(evaluation: Evaluation) -> str:
    """What became of the carious teeth; empty if there is none."""
    counts = evaluation.outcomes["caries"]
    if not any(counts.values()):
        return ""
    said = [
        f"{counts[outcome]:,} {words}"
        for outcome, words in CARIOUS_OUTCOMES.items()
        if counts[outcome]
    ]
    teeth = count(sum(counts.values()), "carious tooth", "carious teeth")
    return f"Of {teeth}: {listing(said)}."


def outcomes(evaluation: Evaluation) -> ResultTable:
    return confusion(OUTCOMES_TITLE, evaluation.matrices[OUTCOMES_TITLE])


def disputes(evaluation: StudyEvaluation) -> ResultTable:
    """The ends of the headline's ranges. It has no rows while no dispute is open."""
    rows = []
    if evaluation.disputes:
        for name in HEADLINE_MEASURES:
            figure = getattr(evaluation.headline, name)
            rows.append([METRICS[name], figure.worst, figure.best])
    header = [f"By {evaluation.leading_rule}", "At worst", "At best"]
    return ResultTable("Once the disputes are settled", header, rows)


def detection(evaluation: Evaluation) -> ResultTable:
    """With the headline's rule in the first column of figures."""
    tallies = {
        "By overlap": evaluation.by_overlap,
        "By presence": evaluation.by_presence,
    }
    if evaluation.leading_rule == "presence":
        tallies = dict(reversed(tallies.items()))
    names = (*HEADLINE_MEASURES, "balanced_accuracy", "precision", "f1")
    rows = [
        [METRICS[name], *(getattr(tally.metrics, name) for tally in tallies.values())]
        for name in names
    ]
    title = "Detection, undisputed photos" if evaluation.disputes else "Detection"
    return ResultTable(title, ["Measure", *tallies], rows)


def by_origin(evaluation: Evaluation) -> ResultTable:
    """It has no rows unless some reference has a clicked outline."""
    rows = []
    if evaluation.clicked:
        hand_drawn = evaluation.by_overlap.metrics.sensitivity
        clicked = evaluation.clicked
        rows = [
            ["Drawn by hand", hand_drawn.n, hand_drawn, evaluation.mean_overlap],
            ["Clicked", len(clicked.cases), clicked.sensitivity, clicked.mean_overlap],
        ]
    mean = f"Mean {OVERLAP_NAMES[evaluation.protocol.overlap]}"
    header = ["Outlines", "Teeth", "Sensitivity", mean]
    return ResultTable("Hand-drawn and clicked outlines", header, rows)


def by_grade(evaluation: Evaluation) -> ResultTable:
    rows = [
        [name, placed.n, placed, found.n, found]
        for name, (placed, found) in evaluation.by_grade.items()
    ]
    header = ["Grade", "Outlined by hand", "By overlap", "All teeth", "By presence"]
    return ResultTable("Sensitivity by grade", header, rows)


def by_cut_off(evaluation: Evaluation) -> ResultTable:
    rows = [
        [f"{100 * cut:g}%", sensitivity]
        for cut, sensitivity in evaluation.by_cut_off.items()
    ]
    return ResultTable("Moving the cut-off", ["Overlap above", "Sensitivity"], rows)


def peers(scored: Mapping[str, ExaminerAndDetector]) -> ResultTable:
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
    return ResultTable(
        "Against the other examiners",
        ["Reader", "n", "Sensitivity", "Specificity"],
        rows,
    )


def causes(tagged: Counter[str]) -> ResultTable:
    return ResultTable("Causes of error", ["Cause", "Photos"], tagged.most_common())
