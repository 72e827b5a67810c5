"""What the report, the Train step and the `train` command say of the grader."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from napari_dental.core.estimate import Estimate
from napari_dental.core.result_table import ResultTable, percent
from napari_dental.core.scale import Scale
from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import count
from napari_dental.learning.grader_model import GraderModel
from napari_dental.learning.trained_grader import TrainedGrader
from napari_dental.report.drawn import Heading, Note, WindowPart
from napari_dental.report.parts import Part, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WORTHWHILE_GAIN = 0.02
"""In kappa, from twice the patients."""


def kappa_name(scale: Scale) -> str:
    is_weighted = scale.ordered and len(scale.grades) > 2
    return "quadratic kappa" if is_weighted else "Cohen's kappa"


def grader_headline(trained: TrainedGrader, scale: Scale) -> str:
    """The main result in plain words."""
    predictions = trained.predictions
    right = int(predictions.matrix().trace())
    return (
        f"Tested on patients that it had not learnt from, the grader gave the agreed "
        f"grade on {right:,} of {count(len(predictions.photos), 'photo')}. Its "
        f"{kappa_name(scale)} is {trained.figures.kappa}."
    )


def _examiners_sentence(trained: TrainedGrader, scale: Scale) -> str:
    """Like with like: the reference is steadier than any one examiner."""
    between_examiners = trained.figures.examiners_kappa.value
    with_examiners = trained.figures.kappa_with_examiners.value
    if between_examiners is None or with_examiners is None:
        return ""
    return (
        "On the photos that are not in dispute, the examiners agree with each other at "
        f"a {kappa_name(scale)} of {between_examiners:.2f}, and with the grader at "
        f"{with_examiners:.2f}."
    )


def grader_summary(trained: TrainedGrader, scale: Scale) -> str:
    """The headline, the other main figures, and whether more photos would help."""
    sentences = [
        grader_headline(trained, scale),
        _accuracy_sentence(trained, scale),
        _examiners_sentence(trained, scale),
        more_photos_sentence(trained),
    ]
    return " ".join(filter(None, sentences))


def _accuracy_sentence(trained: TrainedGrader, scale: Scale) -> str:
    figures = trained.figures
    if figures.balanced_accuracy.value is None:
        return ""
    present = sum(recall.n > 0 for recall in figures.recall_by_class)
    kind = "classes" if scale.groupings else "grades"
    return (
        f"With each of the {present} {kind} counting equally, it is right "
        f"{percent(figures.balanced_accuracy)} of the time (balanced accuracy), where "
        f"guessing gives {1 / present:.0%}."
    )


def more_photos_sentence(trained: TrainedGrader) -> str:
    """Whether more photos would help, by what the second half of them added."""
    gain = trained.figures.gain_from_doubling
    *_, half, whole = trained.figures.learning_curve
    if gain.value is None or gain.low is None or gain.high is None:
        return "There are too few photos to tell whether more would help."
    if gain.low > 0:
        verdict = "More photos would help"
    elif gain.value >= WORTHWHILE_GAIN:
        verdict = "More photos would probably help"
    elif gain.high >= 2 * WORTHWHILE_GAIN:
        verdict = "It is not yet clear whether more photos would help"
    else:
        verdict = "More photos of the same kind would add little"
    return (
        f"{verdict}: learning from {whole.photos:,} instead of {half.photos:,} changed "
        f"kappa by {gain:+z.2f}."
    )


def grader_tables(trained: TrainedGrader, scale: Scale) -> list[ResultTable]:
    figures = trained.figures
    tables = [_kappa_table(trained, scale)]
    if scale.groupings:
        classes = scale.grouped().names
        tables.append(_recall_table("class", classes, figures.recall_by_class))
    tables.append(_recall_table("grade", scale.names, figures.recall_by_grade))
    return tables


def matrix_table(trained: TrainedGrader) -> ResultTable:
    """The confusion matrix, for a terminal."""
    predictions = trained.predictions
    counts = predictions.matrix().tolist()
    rows = [[name, *row] for name, row in zip(predictions.classes, counts, strict=True)]
    return ResultTable(
        "The grader's answers", ["Reference", *predictions.columns], rows
    )


def _kappa_table(trained: TrainedGrader, scale: Scale) -> ResultTable:
    figures = trained.figures
    kappas = {"The grader with the reference": figures.kappa}
    if figures.examiners_kappa.n:
        kappas["The grader with each examiner"] = figures.kappa_with_examiners
        kappas["The examiners with each other"] = figures.examiners_kappa
    rows = [[who, kappa.n, kappa] for who, kappa in kappas.items()]
    header = ["Agreement of", "Photos", kappa_name(scale).capitalize()]
    return ResultTable("The grader's agreement", header, rows, percent=False)


def _recall_table(
    kind: str, names: tuple[str, ...], recalls: list[Estimate]
) -> ResultTable:
    rows = [
        [name, recall.n, recall]
        for name, recall in zip(names, recalls, strict=True)
        if recall.n
    ]
    header = [f"Reference {kind}", "Photos", "Graded correctly (recall)"]
    return ResultTable(f"The grader on each {kind}", header, rows)


def grader_as_json(trained: TrainedGrader, scale: Scale) -> dict[str, Any]:
    return trained.as_json(scale) | {"summary": grader_summary(trained, scale)}


def grader_parts(trained: TrainedGrader, scale: Scale) -> Iterator[Part]:
    """The report's Grader section."""
    yield grader_summary(trained, scale)
    yield _matrix_plot(trained, scale)
    yield from grader_tables(trained, scale)
    yield _curve_plot(trained, scale)
    yield " ".join(_notes(trained, scale))


def grader_page(trained: TrainedGrader, scale: Scale) -> Iterator[WindowPart]:
    """The same parts for the Train step."""
    yield grader_headline(trained, scale)
    accuracy = _accuracy_sentence(trained, scale)
    details = f"{accuracy} {_examiners_sentence(trained, scale)}"
    if details.strip():
        yield details.strip()
    plot = _matrix_plot(trained, scale)
    yield plot._replace(caption=f"{plot.caption} Click a square to see its photos.")
    yield from grader_tables(trained, scale)
    yield Heading("More photos: would they help?")
    yield more_photos_sentence(trained)
    yield _curve_plot(trained, scale)
    yield Note(" ".join([*_notes(trained, scale), *trained.unreadable[:1]]))


def _notes(trained: TrainedGrader, scale: Scale) -> list[str]:
    return list(filter(None, [*trained.notes, scale.grouping().note]))


def grader_methods(trained: TrainedGrader, scale: Scale, unit: str) -> list[str]:
    """Sentences for the report's Methods. Folds are grouped by `unit`."""
    sources = "DINOv2-small and EfficientNet-B0"
    if scale.kind is not SMILE:
        sources = "DINOv2-small, EfficientNet-B0 and napari-dental's network for teeth"
    model = "an ordinal (continuation-ratio)" if scale.ordered else "a multinomial"
    return [
        f"A grader learnt the reference grade from frozen features of {sources}, by "
        f"ridge regression followed by {model} logistic model.",
        "DINOv2 had been fine-tuned beforehand, on public photos of teeth.",
        f"It was evaluated by {trained.folds}-fold cross-validation grouped by {unit}; "
        "scaling, the penalty and the logistic model used the training folds alone.",
        "Each photo was given the grade expected to add most to kappa and to balanced "
        "accuracy.",
    ]


def _matrix_plot(trained: TrainedGrader, scale: Scale) -> Plot:
    def draw() -> "Figure":
        from napari_dental.report.charts import confusions

        as_in_review = "Grader, by grade" if len(scale.grades) > 2 else "Grader"
        return confusions({as_in_review: trained.predictions}, model=GraderModel.name)

    caption = (
        "The grader's answers, each made without having learnt from that patient. "
        "Those on the diagonal are right."
    )
    return Plot("grader", caption, draw)


def _curve_plot(trained: TrainedGrader, scale: Scale) -> Plot:
    caption = (
        "The learning curve: agreement with the reference when the grader learns from "
        "fewer photos, with its 95% interval. While it climbs, more photos help."
    )
    return Plot("grader-learning-curve", caption, partial(_curve, trained, scale))


def _curve(trained: TrainedGrader, scale: Scale) -> "Figure":
    from napari_dental.report import charts

    points = trained.figures.learning_curve
    photos = [point.photos for point in points]
    values, lows, highs = charts.values_and_intervals([each.kappa for each in points])
    figure, (axes,) = charts.styled_subplots(4.6, 2.5)
    axes.fill_between(photos, lows, highs, color=charts.BLUE, alpha=0.15, linewidth=0)
    axes.plot(photos, values, "o-", color=charts.BLUE, markersize=4, clip_on=False)
    axes.set_xticks(photos)
    axes.set(xlabel="Photos learnt from", xlim=(0, None))
    lowest = np.nanmin([0, *lows])
    axes.set(ylabel=kappa_name(scale).capitalize(), ylim=(lowest, 1))
    return figure
