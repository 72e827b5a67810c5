"""Scoring a study's models, each by itself and beside the examiners."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from napari_dental.caries.detector_model import DetectorModel
from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.metrics import peers
from napari_dental.metrics.comparison import (
    AgainstExaminers,
    Contender,
    against_examiners,
)
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.imported_model import ImportedModel
from napari_dental.metrics.loaded_references import LoadedReferences
from napari_dental.metrics.model import Model
from napari_dental.progress import Progress, silent
from napari_dental.report.study_models import model_named
from napari_dental.smile.evaluation import CnnModel, SmileEvaluation
from napari_dental.study import Study


def evaluate_model(
    model: Model, progress: Progress = silent, loaded: LoadedReferences | None = None
) -> ModelEvaluation:
    """Raises `NothingToScore` if no photo has both a reference and an answer."""
    # These two score as any other, and also keep what training builds on.
    kind: type[ModelEvaluation] = ModelEvaluation
    if isinstance(model, DetectorModel):
        kind = DetectorEvaluation
    if isinstance(model, CnnModel):
        kind = SmileEvaluation
    return kind.of(model, progress=progress, loaded=loaded)


def evaluate_study(
    study: Study, progress: Progress = silent, *, model: str | None = None
) -> ModelEvaluation:
    """Score the model of that name, by default the study's first."""
    return evaluate_model(model_named(study, model), progress)


@dataclass(frozen=True)
class ScoredModel:
    """All that results say of one model."""

    evaluation: ModelEvaluation
    contender: Contender
    examiners: AgainstExaminers | None

    @classmethod
    def of(
        cls, evaluation: ModelEvaluation, progress: Progress = silent
    ) -> "ScoredModel":
        loaded = evaluation.loaded
        contender = Contender.of_model(evaluation.model, loaded, progress)
        examiners = against_examiners(contender, loaded, progress)
        return cls(evaluation, contender, examiners)

    @property
    def is_imported(self) -> bool:
        return isinstance(self.evaluation.model, ImportedModel)

    @cached_property
    def peers(self) -> dict[str, peers.ExaminerAndModel]:
        return peers.by_overlap(self.examiners)

    def as_json(self) -> dict[str, Any]:
        examiners = self.examiners
        return self.evaluation.as_json() | {
            "against_other_examiners": {
                name: each.as_json() for name, each in self.peers.items()
            },
            "against_examiners_mean": examiners.as_json() if examiners else None,
        }
