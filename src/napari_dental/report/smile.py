"""What the report, the dock and the commands say of a smile study's CNN."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from napari_dental.core.wording import count
from napari_dental.learning.smile_training import FOLDS
from napari_dental.metrics.evaluation import NothingToScore
from napari_dental.networks.smile_experiment import SmileExperiment
from napari_dental.progress import Progress
from napari_dental.report import charts, tables
from napari_dental.report.parts import Part, Plot
from napari_dental.report.smile_experiment import experiment_parts
from napari_dental.report.summaries import detection_summary, percent_range
from napari_dental.smile.classifier import shipped_classifier
from napari_dental.smile.evaluation import (
    MATRIX_TITLE,
    SmileEvaluation,
    evaluate_smiles,
)


def training_summary(trained: SmileEvaluation, progress: Progress) -> str:
    """A newly trained CNN beside the shipped one, which a few photos will not beat."""
    headline = trained.headline
    crops = count(len(trained.classifier.held_out), "crop")
    sentences = [
        f"Trained on {crops}. By {FOLDS}-fold cross-validation its accuracy on the "
        f"{headline.photos:,} real ones is {percent_range(headline.accuracy)}."
    ]
    with suppress(NothingToScore):
        shipped = evaluate_smiles(trained.study, shipped_classifier(), progress)
        sentences.append(
            f"The shipped CNN has {percent_range(shipped.headline.accuracy)} on "
            f"{shipped.headline.photos:,}."
        )
    if headline.disputed:
        sentences.append(
            f"The range allows for {count(headline.disputed, 'smile')} still disputed, "
            "which it did not learn from."
        )
    return " ".join(sentences)


def cnn_parts(
    evaluation: SmileEvaluation, experiments: Iterable[SmileExperiment]
) -> Iterator[Part]:
    """The report's section on the CNN."""
    yield " ".join([detection_summary(evaluation), *evaluation.notes])
    caption = "The CNN against the reference."
    yield Plot("detection", caption, partial(charts.confusions, evaluation.matrices))
    yield tables.disputes_table(evaluation)
    yield tables.smile_table(evaluation)
    trained_in_this_study = bool(evaluation.classifier.units)
    if trained_in_this_study:
        curves = {MATRIX_TITLE: evaluation.classifier.curves}
        caption = "The mean of the folds."
        yield Plot("learning-curves", caption, partial(charts.learning_curves, curves))
    for experiment in experiments:
        yield from experiment_parts(experiment)
