"""Every analysis of a study, run once for the report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from napari_dental.agreement.analysis import analyse_cases
from napari_dental.agreement.result import Agreement
from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.learning.smile_training import LabelledCrops
from napari_dental.learning.too_few import TooFewTeeth
from napari_dental.learning.trained_grader import TrainedGrader, was_ever_trained
from napari_dental.learning.training import Training, stored_training, train
from napari_dental.metrics.assisted_effect import AssistedEffect, assisted_effects
from napari_dental.metrics.evaluation import ModelEvaluation, NothingToScore
from napari_dental.metrics.imported_model import imported_models
from napari_dental.metrics.loaded_references import LoadedReferences
from napari_dental.metrics.model import Model
from napari_dental.networks.cnn_comparison import TrainedCnn, stored_cnns
from napari_dental.networks.smile_experiment import SmileExperiment, stored_experiments
from napari_dental.progress import Progress, silent
from napari_dental.report.assisted_section import assisted_as_json, assisted_verdict
from napari_dental.report.classifier_tables import training_summary
from napari_dental.report.evaluation import ScoredModel, evaluate_model
from napari_dental.report.grader_in_report import grader_in_report
from napari_dental.report.grader_section import grader_as_json, grader_headline
from napari_dental.report.privacy import publishable_causes
from napari_dental.report.study_models import study_models
from napari_dental.report.summaries import detection_summary
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study import Photo, Study
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE
from napari_dental.study.tags import Tags


@dataclass
class Findings:
    """The results that a report shows.

    What a study is not yet ready for is None, and `unfinished` says why.
    """

    study: Study
    loaded: LoadedReferences
    agreement: Agreement
    left_out: Counter[str]
    """How many photos have no reference, for each reason."""
    models: list[ScoredModel] = field(default_factory=list)
    """The imported ones first, as a study that has some is about them."""
    default_evaluation: ModelEvaluation | None = None
    """That of the first model in the study's own list."""
    unscored: list[str] = field(default_factory=list)
    """In a study with an imported model, a sentence on each that has no score."""
    assisted: list[AssistedEffect] = field(default_factory=list)
    grader: TrainedGrader | None = None
    why_no_grader: str = ""
    training: Training | None = None
    cnns: dict[str, TrainedCnn] = field(default_factory=dict)
    experiments: list[SmileExperiment] = field(default_factory=list)
    causes: dict[str, dict[str, str]] = field(default_factory=dict)
    """The review's tags by the model's name and then by photo id, fit to publish."""
    unfinished: str = ""
    with_reference: int = 0
    """How many photos have one, in a study without any model."""

    @property
    def evaluation(self) -> ModelEvaluation | None:
        """That of the model which the report leads with."""
        return self.models[0].evaluation if self.models else None

    @property
    def detector_evaluation(self) -> DetectorEvaluation | None:
        """That of the study's detector, whose outlines the classifiers measure."""
        evaluation = self.default_evaluation
        return evaluation if isinstance(evaluation, DetectorEvaluation) else None

    @property
    def photos(self) -> list[Photo]:
        """The sample: the study's cases, without any that only train."""
        photos = [case.photo for case in self.loaded.cases.all]
        if self.study.kind.generated_photos_only_train:
            return [photo for photo in photos if not photo.generated]
        return photos

    @property
    def unreadable(self) -> list[str]:
        sentences = []
        for scored in self.models:
            sentences += scored.evaluation.unreadable
        return list(dict.fromkeys(sentences))

    def titles_tables_with_model(self, evaluation: ModelEvaluation) -> bool:
        """A workbook finds its sheets by their titles, which models must not share."""
        is_first = evaluation is self.evaluation
        return not (is_first and evaluation is self.default_evaluation)

    def summary(self) -> list[str]:
        """The headline of each analysis."""
        lines = [SYNTHETIC_NOTICE] if self.study.protocol.synthetic else []
        lines.append(self.agreement.headline)
        lines += [detection_summary(each.evaluation) for each in self.models]
        lines += self.unscored
        lines += map(assisted_verdict, self.assisted)
        if self.grader:
            lines.append(grader_headline(self.grader, self.study.scale))
        elif self.why_no_grader:
            lines.append(self.why_no_grader)
        if self.training:
            lines.append(training_summary(self.training))
        elif self.unfinished:
            lines.append(self.unfinished)
        return lines

    def as_json(self) -> dict[str, Any]:
        scale = self.study.scale
        default = self.default_evaluation
        return {
            "synthetic": self.study.protocol.synthetic,
            "summary": self.summary(),
            "agreement": self.agreement.as_json(),
            "evaluation": default.as_json() if default else None,
            "models": {each.contender.name: each.as_json() for each in self.models},
            "assisted": [assisted_as_json(each) for each in self.assisted],
            "grader": grader_as_json(self.grader, scale) if self.grader else None,
            "training": self.training.as_json() if self.training else None,
        }


def gather(study: Study, progress: Progress = silent) -> Findings:
    """Run every analysis, detecting and training where that is not yet done.

    The CNNs, and the grader of a large study, must have been trained once.
    """
    loaded = LoadedReferences(study, progress)
    references = loaded.without()
    findings = Findings(
        study,
        loaded,
        analyse_cases(loaded.cases, progress),
        left_out=Counter(references.left_out.values()),
        assisted=assisted_effects(loaded, progress),
        with_reference=len(references.by_photo),
    )
    findings.grader, findings.why_no_grader = grader_in_report(study, progress)
    for model in study_models(study):
        try:
            evaluation = evaluate_model(model, progress, loaded)
        except NothingToScore as nothing:
            _note_unscored(findings, model, nothing)
            continue
        findings.models.append(ScoredModel.of(evaluation, progress))
        tags = Tags(study, model.identity).all()
        findings.causes[model.name] = publishable_causes(study, tags)
    findings.default_evaluation = findings.evaluation
    findings.models.sort(key=lambda scored: not scored.is_imported)
    if findings.default_evaluation:
        _add_training(findings, findings.default_evaluation, progress)
    return findings


def _note_unscored(findings: Findings, model: Model, nothing: NothingToScore) -> None:
    why = f"No photo has a reference to score {model.title} on"
    if imported_models(findings.study):
        findings.unscored.append(f"{why}. {nothing.omissions}".strip())
    elif not findings.unfinished:
        sentences = f"{why}, so nothing was classified. {nothing.omissions}"
        findings.unfinished = sentences.strip()


def _add_training(
    findings: Findings, evaluation: ModelEvaluation, progress: Progress
) -> None:
    """Add what is learnt on top of a shipped model."""
    if isinstance(evaluation, SmileEvaluation):
        experiments = stored_experiments(LabelledCrops.of(findings.study, progress))
        findings.experiments = list(experiments.all().values())
    if isinstance(evaluation, DetectorEvaluation):
        _add_classifiers(findings, evaluation, progress)


def _add_classifiers(
    findings: Findings, evaluation: DetectorEvaluation, progress: Progress
) -> None:
    """A study that tests an imported model gets none until somebody trains."""
    findings.cnns = stored_cnns(evaluation)
    study = findings.study
    if imported_models(study) and not was_ever_trained(study):
        findings.training = stored_training(evaluation)
        return
    try:
        findings.training = train(evaluation, progress)
    except TooFewTeeth as error:
        findings.unfinished = str(error)
