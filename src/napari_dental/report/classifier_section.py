"""What the report says of the classifiers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from napari_dental.learning.training import Training, matrix_title
from napari_dental.networks.cnn_comparison import CNN_MATRIX_TITLE, TrainedCnn
from napari_dental.report import charts, classifier_charts, classifier_tables
from napari_dental.report.auc_wording import NO_ANSWER_RULE
from napari_dental.report.drawn import Heading, Note, WindowPart
from napari_dental.report.parts import Part, Plot, PlotName

VIEW_HEADINGS = {
    "End to end": "Every tooth, from photo to grade (end to end)",
    "As published": "Only carious teeth, as Duong et al. tested (as published)",
}


def classifier_parts(
    training: Training, cnns: Mapping[str, TrainedCnn]
) -> Iterator[Part]:
    """The report's Classifiers section."""
    yield " ".join([classifier_tables.training_summary(training), *training.notes])
    yield _accuracy_plot(training)
    for title in training.views:
        yield f"{title}. {training.describe(training.views[title])}"
        yield from _view_parts(training, title)
    yield from _curves_and_features(training)
    if cnns:
        yield from _cnn_parts(list(cnns.values()))


def classifier_page(
    training: Training, cnns: Mapping[str, TrainedCnn], notes: Sequence[str]
) -> Iterator[WindowPart]:
    """The same parts for the Train step, with plain words first.

    `notes` are those of the evaluation, which the report gives in another section.
    """
    yield (
        "That paper (2021) grades a tooth from the size and shape of the lesions that "
        "a detector has outlined, so it calls a tooth sound if the detector finds "
        "nothing. These figures are for comparing your study with it."
    )
    yield classifier_tables.training_headline(training)
    plot = _accuracy_plot(training)
    advice = "Click a dot to see the photos that were graded wrongly."
    yield plot._replace(caption=f"{plot.caption} {advice}")
    yield from classifier_tables.summary_sentences(training)
    if training.notes:
        yield Note(" ".join(training.notes))
    if notes:
        yield Note(" ".join(["On the detector's results.", *notes]))
    for title, view in training.views.items():
        yield Heading(VIEW_HEADINGS[title])
        yield training.describe(view)
        yield from _view_parts(training, title)
    yield Heading("Features: how the classifiers tell the grades apart")
    yield from _curves_and_features(training)
    if cnns:
        yield Heading("Neural networks, which learn from the photo itself")
        yield from _cnn_parts(list(cnns.values()))


def _accuracy_plot(training: Training) -> Plot:
    return Plot(
        "classifiers",
        "Balanced accuracy, with its interval. The dotted line is chance. 'End to end' "
        "is every tooth, from photo to grade. 'As published' follows Duong et al., who "
        "graded only the carious teeth that had been detected correctly.",
        partial(classifier_charts.balanced_accuracies, training.views),
    )


def _curves_and_features(training: Training) -> Iterator[Part]:
    caption = (
        "ROC curves, for the positive class against the rest. The nearer a curve is "
        "to the top left corner, the higher its AUC."
    )
    if any(each.unanswered for each in training.matrices.values()):
        caption += f" {NO_ANSWER_RULE}"
    yield Plot("roc", caption, partial(classifier_charts.roc_curves, training.views))
    if any(model.importance for model in training.end_to_end.models.values()):
        yield Plot(
            "importance",
            "Feature importance, end to end. Features that say much the same share it.",
            partial(classifier_charts.importances, training.end_to_end),
        )


def _view_parts(training: Training, title: str) -> Iterator[Part]:
    """The end-to-end view or the as-published one."""
    view = training.views[title]
    yield classifier_tables.metrics(title, view.by_title)
    if view is training.as_published and view.spreads["svm"].draws > 1:
        yield classifier_tables.spreads(training)
    # The last always answers the commonest class, so its matrix shows nothing.
    models = list(view.by_title.items())[:-1]
    matrices = {model_title: model.predictions for model_title, model in models}
    name: PlotName = "end-to-end" if view is training.end_to_end else "as-published"
    caption = (
        f"{title}: each classifier's answers, on teeth that it had not learnt from."
    )
    in_review = matrix_title("{}", title)
    yield Plot(name, caption, partial(charts.confusions, matrices, in_review))


def _cnn_parts(cnns: Sequence[TrainedCnn]) -> Iterator[Part]:
    first = cnns[0]  # they all share one split
    yield (
        f"The networks (CNNs) were trained on {first.trained_on:,} teeth, validated on "
        f"{first.validation.metrics.accuracy.n:,} and tested on "
        f"{first.test.metrics.accuracy.n:,}."
    )
    yield classifier_tables.cnns(cnns)
    curves = {cnn.title: cnn.curves for cnn in cnns}
    caption = "The CNNs' learning curves."
    yield Plot("learning-curves", caption, partial(charts.learning_curves, curves))
    matrices = {cnn.title: cnn.test.predictions for cnn in cnns}
    caption = "The CNNs on their test teeth."
    yield Plot("cnns", caption, partial(charts.confusions, matrices, CNN_MATRIX_TITLE))
