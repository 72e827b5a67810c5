"""Scoring a study of either kind with its own model."""

from napari_dental.caries.evaluation import DetectorEvaluation, evaluate
from napari_dental.caries.scoring import ScoredTooth
from napari_dental.core.study_kind import SMILE
from napari_dental.progress import Progress, silent
from napari_dental.smile.evaluation import ScoredSmile, SmileEvaluation, evaluate_smiles
from napari_dental.study import Study

StudyEvaluation = DetectorEvaluation | SmileEvaluation
StudyCase = ScoredTooth | ScoredSmile


def evaluate_study(study: Study, progress: Progress = silent) -> StudyEvaluation:
    """Score a caries study's detector, or a smile study's CNN, against the reference.

    Raises `NothingToScore` if no photo has both a reference and an answer.
    """
    if study.kind is SMILE:
        return evaluate_smiles(study, progress=progress)
    return evaluate(study, progress=progress)
