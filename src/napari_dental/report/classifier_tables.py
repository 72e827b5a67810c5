"""The classifiers' tables and summary, for the commands, the dock and the report."""

from collections.abc import Iterable, Mapping

from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.learning.comparison import CLASSIFIER_TITLES, ClassifierResult
from napari_dental.learning.training import OUR_SETTINGS, Training
from napari_dental.networks.cnn_comparison import TrainedCnn
from napari_dental.report.summaries import percent_range
from napari_dental.report.tables import estimates_by_title, metric_titles


def metrics(title: str, models: Mapping[str, ClassifierResult]) -> ResultTable:
    """A row of metrics for each of `models`, which is by title."""
    rows = [
        [name, *estimates_by_title(model.metrics).values()]
        for name, model in models.items()
    ]
    titles = metric_titles(model.predictions for model in models.values())
    return ResultTable(title, ["Classifier", *titles], rows)


def training_headline(training: Training) -> str:
    """The main result in one plain sentence."""
    view = training.end_to_end
    teeth = count(len(training.teeth.photos) + view.disputed, "tooth", "teeth")
    chance = view.models["majority"].metrics.balanced_accuracy.value
    headline = (
        f"On {teeth} that it had not learnt from, the chosen classifier has a "
        f"balanced accuracy of {percent_range(view.ranges['chosen'])}, where guessing "
        f"gives {chance:.1%}."
    )
    if view.disputed:
        headline += (
            " Where it lies in that range depends on the panel; the brackets are the "
            "95% interval."
        )
    return headline


def training_summary(training: Training) -> str:
    """The headline. While teeth are in dispute, each of its figures is a range."""
    return " ".join(summary_sentences(training))


def summary_sentences(training: Training) -> list[str]:
    view = training.end_to_end
    figures = {name: percent_range(ends) for name, ends in view.ranges.items()}
    teeth = count(len(training.teeth.photos) + view.disputed, "tooth", "teeth")
    if view.tuned:
        choice = (
            "one of six classifiers, picked in each fold from its training teeth alone"
        )
    else:
        choice = "the default classifier, as there are too few patients to pick one"
    sentences = [
        f"End to end, on {teeth} in {view.folds} folds, the automatic choice "
        f"({choice}) has a balanced accuracy of {figures['chosen']}."
    ]
    if "detector" in figures:
        sentences.append(
            f"The detector alone, with no classifier, has {figures['detector']}."
        )
    sentences.append(
        f"The pipeline of Duong et al. has {figures['paper']}; {OUR_SETTINGS}."
    )
    chance = view.models["majority"].metrics.balanced_accuracy.value
    sentences.append(f"Always answering the commonest class has {chance:.1%}.")
    if view.disputed:
        sentences.append(
            f"The grade of {count(view.disputed, 'tooth', 'teeth')} is still disputed: "
            "each range runs from the worst to the best that the panel's decisions "
            "could make of it."
        )
    return sentences


def spreads(training: Training) -> ResultTable:
    """How far the as-published accuracy moves with the random cut; no rows if none."""
    by_name = training.as_published.spreads if training.as_published else {}
    rows = []
    for name, spread in by_name.items():
        if spread.draws > 1 and name != "majority":
            accuracies = (spread.lowest, spread.median, spread.highest)
            percentages = [f"{accuracy:.1%}" for accuracy in accuracies]
            rows.append([CLASSIFIER_TITLES[name], spread.draws, *percentages])
    header = ["Classifier", "Draws", "Lowest accuracy", "Median", "Highest"]
    return ResultTable("As published, over the draws", header, rows)


def cnns(networks: Iterable[TrainedCnn]) -> ResultTable:
    header = [
        "Network",
        "Start",
        "Validation accuracy",
        "Test accuracy",
        "Test balanced accuracy",
        "CPU minutes",
    ]
    rows = [
        [
            cnn.title,
            "ImageNet" if cnn.pretrained else "from scratch",
            cnn.validation.metrics.accuracy,
            cnn.test.metrics.accuracy,
            cnn.test.metrics.balanced_accuracy,
            round(cnn.cpu_seconds / 60, 1),
        ]
        for cnn in networks
    ]
    return ResultTable("Neural networks compared", header, rows)
