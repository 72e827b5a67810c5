"""What the report, the dock and the commands say of a smile study's CNN."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from napari_dental.caries.evaluation import NothingToScore
from napari_dental.learning.smile_experiment import TRIALS, Experiment
from napari_dental.learning.smile_training import FOLDS
from napari_dental.progress import Progress
from napari_dental.report import charts
from napari_dental.report.parts import Part, Plot
from napari_dental.report.tables import METRICS, Table, percent
from napari_dental.smile.classifier import Classifier, shipped_classifier
from napari_dental.smile.evaluation import SmileEvaluation, evaluate_smiles
from napari_dental.wording import count


def summary(evaluation: SmileEvaluation) -> str:
    tally = evaluation.by_presence
    right, metrics = int(tally.predictions.matrix().trace()), tally.metrics
    return (
        f"The CNN is right on {right:,} of {count(metrics.accuracy.n, 'real smile')}: sensitivity for gummy "
        f"{percent(metrics.sensitivity)}, specificity {percent(metrics.specificity)}."
    )


def training_summary(trained: SmileEvaluation, progress: Progress) -> str:
    """Beside the shipped CNN, which a few photos will not beat."""
    accuracy = trained.by_presence.metrics.accuracy
    said = (
        f"Trained on {count(len(trained.classifier.held_out), 'crop')}. By {FOLDS}-fold cross-validation its "
        f"accuracy on the {accuracy.n:,} real ones is {percent(accuracy)}."
    )
    with suppress(NothingToScore):
        shipped = evaluate_smiles(
            trained.study, shipped_classifier(), progress
        ).by_presence.metrics.accuracy
        said += f" The shipped CNN has {percent(shipped)} on {shipped.n:,}."
    return said


def metrics(evaluation: SmileEvaluation) -> Table:
    rows = [
        [name, getattr(evaluation.by_presence.metrics, key)]
        for key, name in METRICS.items()
    ]
    return Table("The CNN's detection of gummy", ["Measure", "Estimate"], rows)


def curves(classifier: Classifier, *size: float) -> Figure:
    return charts.learning_curves({"CNN": classifier.curves}, *size)


def cnn_parts(
    evaluation: SmileEvaluation, experiments: Iterable[Experiment]
) -> Iterator[Part]:
    yield " ".join([summary(evaluation), *evaluation.notes])
    yield Plot(
        "detection",
        "The CNN against the reference.",
        partial(charts.confusions, evaluation.matrices),
    )
    yield metrics(evaluation)
    if evaluation.classifier.units:
        yield Plot(
            "learning-curves",
            "The mean of the folds.",
            partial(curves, evaluation.classifier),
        )
    for experiment in experiments:
        yield from experiment_parts(experiment)


def experiment_parts(experiment: Experiment) -> Iterator[Part]:
    caption = (
        f"The CNN of Baidachna et al., trained {TRIALS} times for {count(experiment.epochs, 'epoch')} on "
        f"each set of {_tone(experiment)} crops. In a trial, all three are tested on the same fifth of the "
        "real crops."
    )
    yield Plot("experiment", caption, partial(charts.box_plots, experiment.accuracies))
    yield from experiment_tables(experiment)


def experiment_tables(experiment: Experiment) -> list[Table]:
    spreads = [
        [source, f"{np.mean(trials):.1%}", f"{np.std(trials, ddof=1):.1%}"]
        for source, trials in experiment.accuracies.items()
    ]
    tests = [
        [
            between,
            f"{100 * mean:+.1f}",
            "undefined: every trial is alike" if p is None else f"{p:.2g}",
        ]
        for between, mean, p in experiment.differences()
    ]
    return [
        Table(
            f"Trials, {_tone(experiment)}",
            ["Trained on", "Mean accuracy", "Standard deviation"],
            spreads,
        ),
        Table(
            f"Differences, {_tone(experiment)}",
            ["Pair", "Points", "p, corrected resampled t-test"],
            tests,
        ),
    ]


def methods(evaluation: SmileEvaluation) -> list[str]:
    learnt = (
        f"fitted to this study's references and scored by {FOLDS}-fold cross-validation, grouped by patient, "
        "with generated photos used for training only"
        if evaluation.classifier.units
        else "fitted to the crops of Baidachna et al. (2024)"
    )
    return [
        f"Mouth crops were classified by a frozen EfficientNet-B0 with a linear last layer, {learnt}.",
        f"Of the references, {evaluation.after_detector:,} had been made or changed after the CNN's answer "
        "was seen.",
    ]


def _tone(experiment: Experiment) -> str:
    return "grey" if experiment.grey else "colour"
