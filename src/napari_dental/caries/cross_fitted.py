"""The detector that has learnt a study's outlines, as one of the study's models."""

from collections.abc import Sequence
from contextlib import suppress

from napari_dental.caries.batch import TUNED_FILE, tuned_models
from napari_dental.caries.card import Tuning
from napari_dental.caries.detector_model import CROSS_FITTED, DetectorModel
from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.unseen import share_out
from napari_dental.core.answer import Answer
from napari_dental.metrics.model_answers import ModelAnswers
from napari_dental.progress import Progress, silent
from napari_dental.study import Photo, Study
from napari_dental.study.results import ResultFolder
from napari_dental.study.storage.records import DamagedFile

ABOUT = (
    "The detector after it has learnt from this study's outlines. Each photo is "
    "answered by a network that never saw its patient. It says whether there is a "
    "lesion and where, and gives no grade."
)


class CrossFittedModel(DetectorModel):
    """Each photo is answered by a network that never saw its patient."""

    heading = "The retrained (cross-fitted) detector"
    short_heading = "Retrained detector"

    def __init__(self, study: Study, detector: NetworkDetector, tuning: Tuning) -> None:
        super().__init__(study, detector, CROSS_FITTED, "the cross-fitted detector")
        self.tuning = tuning
        self.about = ABOUT

    def answers(
        self, photos: Sequence[Photo], progress: Progress = silent
    ) -> ModelAnswers[Answer]:
        answers = super().answers(photos, progress)
        answered = [photo for photo in photos if photo.id in answers.by_photo]
        shares, _ = share_out(self.study, self.detector, answered)
        for share in shares:
            for photo in share.photos:
                answer = answers.by_photo[photo.id]
                answers.by_photo[photo.id] = answer.with_changes(fold=share.fold)
        return answers


def cross_fitted_model(study: Study) -> CrossFittedModel | None:
    """The study's newest cross-fitted detector whose files are all there, if any."""
    for key, tuning in tuned_models(study).items():
        if not tuning.folds:
            continue
        path = ResultFolder(study.folder, key).folder / TUNED_FILE
        # It may still be on its way through a sync tool.
        with suppress(DamagedFile, FileNotFoundError):
            return CrossFittedModel(study, NetworkDetector(path), tuning)
    return None
