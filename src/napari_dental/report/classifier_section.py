"""What the report says of the classifiers."""

from collections.abc import Iterator, Mapping
from functools import partial

from napari_dental.learning.training import Training
from napari_dental.networks.cnn_comparison import Cnn
from napari_dental.report import charts, classifier_tables
from napari_dental.report.parts import Part, Plot, PlotName


def classifier_parts(training: Training, networks: Mapping[str, Cnn]) -> Iterator[Part]:
    yield " ".join([classifier_tables.training_summary(training), *training.notes])
    caption = "Balanced accuracy on unseen patients, with its interval. The dotted line is chance."
    yield Plot(
        "classifiers", caption, partial(charts.balanced_accuracies, training.views)
    )
    for title, view in training.views.items():
        yield f"{title}. {training.describe(view)}"
        yield classifier_tables.metrics(title, view.by_title)
        if view is training.as_published and view.spreads["svm"].draws > 1:
            yield classifier_tables.spreads(training)
        matrices = {
            name: model.predictions for name, model in list(view.by_title.items())[:-1]
        }
        name: PlotName = "end-to-end" if view is training.end_to_end else "as-published"
        yield Plot(
            name,
            f"{title}: out-of-fold predictions.",
            partial(charts.confusions, matrices),
        )
    yield Plot(
        "roc",
        "ROC curves, for the positive class against the rest.",
        partial(charts.roc_curves, training.views),
    )
    if any(model.importance for model in training.end_to_end.models.values()):
        caption = (
            "Feature importance, end to end. Features that say much the same share it."
        )
        yield Plot(
            "importance", caption, partial(charts.importances, training.end_to_end)
        )
    if cnns := list(networks.values()):
        sizes = (part.metrics.accuracy.n for part in (cnns[0].validation, cnns[0].test))
        yield "The CNNs were trained on {:,} teeth, validated on {:,} and tested on {:,}.".format(
            cnns[0].trained_on, *sizes
        )
        yield classifier_tables.cnns(cnns)
        curves = {cnn.title: cnn.curves for cnn in cnns}
        yield Plot(
            "learning-curves",
            "The CNNs' learning curves.",
            partial(charts.learning_curves, curves),
        )
        matrices = {cnn.title: cnn.test.predictions for cnn in cnns}
        yield Plot(
            "cnns",
            "The CNNs on their test teeth.",
            partial(charts.confusions, matrices),
        )
