"""What the report says of the classifiers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from napari_dental.learning.training import Training
from napari_dental.networks.cnn_comparison import TrainedCnn
from napari_dental.report import charts, classifier_charts, classifier_tables
from napari_dental.report.parts import Part, Plot, PlotName


def classifier_parts(
    training: Training, cnns: Mapping[str, TrainedCnn]
) -> Iterator[Part]:
    """The Classifiers section, which the Train step also shows in a window."""
    yield " ".join([classifier_tables.training_summary(training), *training.notes])
    yield Plot(
        "classifiers",
        "Balanced accuracy on unseen patients, with its interval. The dotted line is "
        "chance.",
        partial(classifier_charts.balanced_accuracies, training.views),
    )
    for title in training.views:
        yield from _view_parts(training, title)
    yield Plot(
        "roc",
        "ROC curves, for the positive class against the rest.",
        partial(classifier_charts.roc_curves, training.views),
    )
    if any(model.importance for model in training.end_to_end.models.values()):
        yield Plot(
            "importance",
            "Feature importance, end to end. Features that say much the same share it.",
            partial(classifier_charts.importances, training.end_to_end),
        )
    if cnns:
        yield from _cnn_parts(list(cnns.values()))


def _view_parts(training: Training, title: str) -> Iterator[Part]:
    """The end-to-end view or the as-published one."""
    view = training.views[title]
    yield f"{title}. {training.describe(view)}"
    yield classifier_tables.metrics(title, view.by_title)
    if view is training.as_published and view.spreads["svm"].draws > 1:
        yield classifier_tables.spreads(training)
    # The last always answers the commonest class, so its matrix shows nothing.
    models = list(view.by_title.items())[:-1]
    matrices = {model_title: model.predictions for model_title, model in models}
    name: PlotName = "end-to-end" if view is training.end_to_end else "as-published"
    caption = f"{title}: out-of-fold predictions."
    yield Plot(name, caption, partial(charts.confusions, matrices))


def _cnn_parts(cnns: Sequence[TrainedCnn]) -> Iterator[Part]:
    first = cnns[0]  # they all share one split
    yield (
        f"The CNNs were trained on {first.trained_on:,} teeth, validated on "
        f"{first.validation.metrics.accuracy.n:,} and tested on "
        f"{first.test.metrics.accuracy.n:,}."
    )
    yield classifier_tables.cnns(cnns)
    curves = {cnn.title: cnn.curves for cnn in cnns}
    caption = "The CNNs' learning curves."
    yield Plot("learning-curves", caption, partial(charts.learning_curves, curves))
    matrices = {cnn.title: cnn.test.predictions for cnn in cnns}
    caption = "The CNNs on their test teeth."
    yield Plot("cnns", caption, partial(charts.confusions, matrices))
