"""The classifiers' tables and summary, for the commands, the dock and the report."""

from collections.abc import Iterable, Mapping

from napari_dental.learning.cnn import Cnn
from napari_dental.learning.comparison import Model
from napari_dental.learning.training import Training
from napari_dental.report.tables import METRICS, Table, percent
from napari_dental.wording import count


def metrics(title: str, models: Mapping[str, Model]) -> Table:
    """`models` is by title."""
    rows = [
        [name, *(getattr(model.metrics, key) for key in METRICS)]
        for name, model in models.items()
    ]
    return Table(title, ["Classifier", *METRICS.values()], rows)


def training_summary(training: Training) -> str:
    view = training.end_to_end
    best, paper, majority = (
        view.models[name].metrics.balanced_accuracy
        for name in ("chosen", "paper", "majority")
    )
    return (
        f"End to end, on {count(best.n, 'tooth', 'teeth')} in {view.folds} folds, the best classifier has a "
        f"balanced accuracy of {percent(best)}. The pipeline of Duong et al. has {percent(paper)}, and "
        f"always answering the commonest class {majority.value:.1%}."
    )


def cnns(networks: Iterable[Cnn]) -> Table:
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
    return Table("CNN comparison", header, rows)
