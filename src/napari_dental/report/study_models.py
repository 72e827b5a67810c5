"""The one list of a study's models: shipped, learnt in the study, and imported."""

from napari_dental.caries.batch import detector_for, study_detector
from napari_dental.caries.cross_fitted import cross_fitted_model
from napari_dental.caries.detector_model import DetectorModel
from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.learning.grader_model import GraderModel, grader_model
from napari_dental.metrics.imported_model import imported_models
from napari_dental.metrics.model import Model
from napari_dental.smile.classifier import study_classifier
from napari_dental.smile.evaluation import CnnModel
from napari_dental.study import Study
from napari_dental.study.readings.examiner_names import name_key


def study_models(study: Study) -> list[Model]:
    """The models that the study's results show. The first is the default."""
    models: list[Model] = []
    if study.kind is SMILE:
        models.append(CnnModel(study, study_classifier(study)))
    if study.scale.has_caries_tools:
        detector = DetectorModel(study, study_detector(study))
        models.append(detector)
        cross_fitted = cross_fitted_model(study)
        if cross_fitted and cross_fitted.identity != detector.identity:
            models.append(cross_fitted)
    grader = grader_model(study)
    if grader:
        models.append(grader)
    return [*models, *imported_models(study)]


def models_on_offer(study: Study) -> list[Model]:
    """Those, and the models that are run only when they are asked for by name."""
    models = study_models(study)
    if study.scale.has_caries_tools:
        threshold = detector_for("threshold")
        title = "the threshold method"
        models.append(DetectorModel(study, threshold, "threshold", title))
        models += filter(None, [cross_fitted_model(study)])
    return models


class NoModel(UserError):
    """No shipped model suits the study, and it has none of its own yet."""

    def __init__(self, study: Study) -> None:
        super().__init__(
            f"{study.folder.name} has no model yet; train one, or import a model's "
            "answers with --model NAME."
        )


def model_named(study: Study, name: str | None = None) -> Model:
    """The model that the user means, whatever their capitals; by default the first."""
    models = models_on_offer(study)
    if not models:
        raise NoModel(study)
    for model in models:
        if name is None or name_key(name) == name_key(model.name):
            return model
    if name_key(name or "") == GraderModel.name:
        raise UserError(f"{study.folder.name} has no grader yet; run `train` first.")
    names = listing(dict.fromkeys(model.name for model in models))
    raise UserError(
        f"{study.folder.name} has no model called '{name}'; choose from {names}."
    )
