"""What the report, the dock and the commands say of a smile study's CNN."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.learning.smile_training import FOLDS
from napari_dental.metrics.evaluation import NothingToScore
from napari_dental.networks.smile_experiment import TRIALS, Experiment
from napari_dental.progress import Progress
from napari_dental.report import charts, tables
from napari_dental.report.parts import Part, Plot
from napari_dental.report.patients import unit_name
from napari_dental.report.tables import METRICS, percent_range
from napari_dental.smile.classifier import CLASSES, SmileClassifier, shipped_classifier
from napari_dental.smile.evaluation import SmileEvaluation, evaluate_smiles


def summary(evaluation: SmileEvaluation) -> str:
    return tables.detection_summary(evaluation)


def training_summary(trained: SmileEvaluation, progress: Progress) -> str:
    """Beside the shipped CNN, which a few photos will not beat."""
    own = trained.headline
    said = (
        f"Trained on {count(len(trained.classifier.held_out), 'crop')}. By "
        f"{FOLDS}-fold cross-validation its accuracy on the {own.photos:,} real ones "
        f"is {percent_range(own.accuracy)}."
    )
    with suppress(NothingToScore):
        shipped = evaluate_smiles(
            trained.study, shipped_classifier(), progress
        ).headline
        accuracy = percent_range(shipped.accuracy)
        said += f" The shipped CNN has {accuracy} on {shipped.photos:,}."
    if own.disputed:
        said += (
            f" The range allows for {count(own.disputed, 'smile')} still disputed, "
            "which it did not learn from."
        )
    return said


def metrics(evaluation: SmileEvaluation) -> ResultTable:
    rows = [
        [name, getattr(evaluation.by_presence.metrics, key)]
        for key, name in METRICS.items()
    ]
    return ResultTable("The CNN's detection of gummy", ["Measure", "Estimate"], rows)


def curves(classifier: SmileClassifier, *size: float) -> Figure:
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
    yield tables.disputes(evaluation)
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
    augmentation = (
        "An epoch shows each crop once, freshly augmented, and not in the paper's "
        "seven copies."
        if experiment.copies == 1
        else "As in the paper, an epoch shows seven copies of each crop."
    )
    tone = "grey" if experiment.grey else "colour"
    caption = (
        f"The CNN of Baidachna et al., trained {TRIALS} times for "
        f"{count(experiment.epochs, 'epoch')} on each set of {tone} crops. "
        f"{augmentation} In a trial, all three are tested on the same fifth of the "
        "real crops."
    )
    if experiment.chance:
        caption += " The dotted line is chance: always answering the commonest class."
    yield Plot("experiment", caption, partial(_accuracies, experiment))
    yield from experiment_tables(experiment)
    if experiment.curves:
        yield Plot(
            "learning-curves",
            f"The paper's CNN by epoch, on {tone} crops: the mean of the trials. The "
            "solid lines are the test crops, on which nothing was chosen.",
            partial(charts.learning_curves, experiment.curves),
        )
        yield Plot(
            "cnns",
            "The paper's CNN on its test crops, by what it was trained on. The "
            f"{TRIALS} trials are added up, so a crop may count several times.",
            partial(charts.confusions, experiment.predictions),
        )


def experiment_tables(experiment: Experiment) -> list[ResultTable]:
    name = "grey" if experiment.grey else "colour"
    if experiment.copies == 1:
        name += ", one copy"
    accuracies = dict(experiment.accuracies)
    if experiment.chance:
        accuracies["nothing (chance)"] = experiment.chance
    spreads = [
        [source, f"{np.mean(trials):.1%}", f"{np.std(trials, ddof=1):.1%}"]
        for source, trials in accuracies.items()
    ]
    tests = [
        [
            between,
            f"{100 * mean:+.1f}",
            "undefined: every trial is alike" if p is None else f"{p:.2g}",
        ]
        for between, mean, p in experiment.differences() + experiment.against_chance()
    ]
    found = [
        ResultTable(
            f"Trials, {name}",
            ["Trained on", "Mean accuracy", "Standard deviation"],
            spreads,
        ),
        ResultTable(
            f"Differences, {name}",
            ["Pair", "Points", "p, corrected resampled t-test"],
            tests,
        ),
    ]
    if experiment.predictions:
        counts = [
            [source, reference, *row]
            for source, predictions in experiment.predictions.items()
            for reference, row in zip(
                CLASSES, predictions.matrix().tolist(), strict=True
            )
        ]
        header = ["Trained on", "Reference", *(f"Called {each}" for each in CLASSES)]
        found.append(ResultTable(f"All trials' answers, {name}", header, counts))
    return found


def _accuracies(experiment: Experiment) -> Figure:
    figure = charts.box_plots(experiment.accuracies)
    if experiment.chance:
        chance = float(np.mean(experiment.chance))
        figure.axes[0].axhline(chance, color=charts.GREY, linestyle=":", linewidth=1)
    return figure


def methods(evaluation: SmileEvaluation) -> list[str]:
    if evaluation.classifier.units:
        unit = unit_name([case.photo for case in evaluation.cases])
        learnt = (
            f"fitted to this study's references and scored by {FOLDS}-fold "
            f"cross-validation, grouped by {unit}, with generated photos used for "
            "training only"
        )
    else:
        learnt = "fitted to the crops of Baidachna et al. (2024)"
    return [
        "Mouth crops were classified by a frozen EfficientNet-B0 with a linear last "
        f"layer, {learnt}.",
        "A smile was called gummy at a probability above 0.5.",
        f"Of the references, {evaluation.after_detector:,} had been made or changed "
        "after the CNN's answer was seen.",
    ]
