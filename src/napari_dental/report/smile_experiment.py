"""The smile paper's experiment, as tables and as a section of the report."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.networks.smile_experiment import TRIALS, SmileExperiment
from napari_dental.report import charts
from napari_dental.report.parts import Part, Plot
from napari_dental.smile.classifier import CLASSES


def experiment_parts(experiment: SmileExperiment) -> Iterator[Part]:
    yield Plot(
        "experiment",
        _describe(experiment),
        partial(charts.trial_accuracies, experiment.accuracies, experiment.chance),
    )
    yield from experiment_tables(experiment)
    if not experiment.curves:
        return
    yield Plot(
        "learning-curves",
        f"The paper's CNN by epoch, on {_grey_or_colour(experiment)} crops: the mean "
        "of the trials. The solid lines are the test crops, on which nothing was "
        "chosen.",
        partial(charts.learning_curves, experiment.curves),
    )
    yield Plot(
        "cnns",
        "The paper's CNN on its test crops, by what it was trained on. The "
        f"{TRIALS} trials are added up, so a crop may count several times.",
        partial(charts.confusions, experiment.predictions, title_in_review=None),
    )


def _grey_or_colour(experiment: SmileExperiment) -> str:
    return "grey" if experiment.grey else "colour"


def _describe(experiment: SmileExperiment) -> str:
    if experiment.copies == 1:
        augmentation = (
            "An epoch shows each crop once, freshly augmented, and not in the paper's "
            "seven copies."
        )
    else:
        augmentation = "As in the paper, an epoch shows seven copies of each crop."
    description = (
        f"The CNN of Baidachna et al., trained {TRIALS} times for "
        f"{count(experiment.epochs, 'epoch')} on each set of "
        f"{_grey_or_colour(experiment)} crops. {augmentation} In a trial, all three "
        "are tested on the same fifth of the real crops."
    )
    if experiment.chance:
        description += (
            " The dotted line is chance: always answering the commonest class."
        )
    return description


def experiment_tables(experiment: SmileExperiment) -> list[ResultTable]:
    """The accuracies, their differences and, where kept, the answers of all trials."""
    variant = _grey_or_colour(experiment)
    if experiment.copies == 1:
        variant += ", one copy"
    tables = [
        _trials_table(experiment, variant),
        _differences_table(experiment, variant),
    ]
    if experiment.predictions:
        tables.append(_answers_table(experiment, variant))
    return tables


def _trials_table(experiment: SmileExperiment, variant: str) -> ResultTable:
    accuracies = dict(experiment.accuracies)
    if experiment.chance:
        accuracies["nothing (chance)"] = experiment.chance
    rows = [
        [trained_on, f"{np.mean(trials):.1%}", f"{np.std(trials, ddof=1):.1%}"]
        for trained_on, trials in accuracies.items()
    ]
    header = ["Trained on", "Mean accuracy", "Standard deviation"]
    return ResultTable(f"Trials, {variant}", header, rows)


def _differences_table(experiment: SmileExperiment, variant: str) -> ResultTable:
    rows = []
    for pair, mean, p_value in experiment.differences() + experiment.against_chance():
        if p_value is None:
            p_text = "undefined: every trial is alike"
        else:
            p_text = f"{p_value:.2g}"
        rows.append([pair, f"{100 * mean:+.1f}", p_text])
    header = ["Pair", "Points", "p, corrected resampled t-test"]
    return ResultTable(f"Differences, {variant}", header, rows)


def _answers_table(experiment: SmileExperiment, variant: str) -> ResultTable:
    rows = []
    for trained_on, predictions in experiment.predictions.items():
        matrix = predictions.matrix().tolist()
        for reference, counts in zip(CLASSES, matrix, strict=True):
            rows.append([trained_on, reference, *counts])
    header = ["Trained on", "Reference", *(f"Called {name}" for name in CLASSES)]
    return ResultTable(f"All trials' answers, {variant}", header, rows)
