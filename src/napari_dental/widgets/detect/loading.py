"""What the Detect step shows. All of it is too slow for the GUI thread."""

from typing import NamedTuple

from napari_dental.caries.batch import tuned_models
from napari_dental.caries.card import Tuning
from napari_dental.errors import UserError
from napari_dental.metrics.model import Model
from napari_dental.progress import Progress
from napari_dental.report.drawn import DrawnPage, Note, WindowPart, draw_page
from napari_dental.study import Photo, Study
from napari_dental.study.saved_results import SavedResult


class Choices(NamedTuple):
    """What the step's lists offer."""

    photos: list[Photo]
    models: list[Model]
    tuned: dict[str, Tuning]
    examiners: list[str]
    columns: list[str]
    problem: str
    """Why no model can be listed, such as a damaged detector."""


def load_choices(study: Study, _: Progress) -> Choices:
    from napari_dental.metrics.subgroups import columns_of
    from napari_dental.report.study_models import study_models

    study.reload_protocol()  # a colleague may have chosen another detector
    photos = study.cases()
    models = []
    problem = ""
    try:
        models = study_models(study)
    except UserError as error:  # the step must still offer another detector
        problem = str(error)
    return Choices(
        photos=photos,
        models=models,
        tuned=tuned_models(study),
        examiners=study.roster.names(),
        columns=columns_of(photos),
        problem=problem,
    )


class DetectionResults(NamedTuple):
    """A page of results, or what stands in its way."""

    photos: int
    undetected: int
    page: DrawnPage | None = None
    why_unscored: str | None = None
    """If no photo has a reference, why each is left out."""


def load_results(
    model: Model, progress: Progress, *, by: str | None = None, may_detect: bool = False
) -> DetectionResults:
    """Score a model. Unless it `may_detect`, only if it has answered every photo."""
    study = model.study
    settings = (model.name, model.identity, by)
    saved = SavedResult(
        study, "detect", DrawnPage, settings=settings, ignoring=("tags",)
    )
    photos = len(study.cases())
    page = saved.get()
    if page is not None:
        return DetectionResults(photos, undetected=0, page=page)
    undetected = len(model.waiting())
    if undetected and not may_detect:
        return DetectionResults(photos, undetected)

    # Only here, as matplotlib and the statistics are slow to load.
    from napari_dental.metrics.evaluation import NothingToScore
    from napari_dental.report.detection_page import detection_page_parts
    from napari_dental.report.evaluation import ScoredModel, evaluate_model

    try:
        evaluation = evaluate_model(model, progress)
    except NothingToScore as nothing:
        return DetectionResults(photos, undetected, why_unscored=nothing.omissions)
    scored = ScoredModel.of(evaluation, progress)
    page = draw_page(detection_page_parts(scored, by), progress)
    if not undetected:  # an unreadable photo may yet arrive
        saved.put(page)
    return DetectionResults(photos, undetected, page)


def load_comparison(
    study: Study, first: str, second: str, progress: Progress
) -> DrawnPage:
    from napari_dental.report.compare_by_name import compare_by_name
    from napari_dental.report.comparison_plot import comparison_plot

    result = compare_by_name(study, first, second, progress)
    notes = Note(" ".join(result.notes))
    plot = comparison_plot(result.details)
    parts: list[WindowPart] = [
        result.verdict,
        result.summary,
        plot,
        result.table,
        notes,
    ]
    return draw_page(parts, progress)
