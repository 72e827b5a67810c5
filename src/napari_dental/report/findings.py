"""Every analysis of a study, run once for the report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from napari_dental.agreement.analysis import analyse
from napari_dental.agreement.result import Agreement
from napari_dental.caries.peers import ExaminerAndDetector, beside_examiners
from napari_dental.learning.comparison import TooFewTeeth
from napari_dental.learning.smile_training import LabelledCrops
from napari_dental.learning.training import Training, train
from napari_dental.metrics.evaluation import NothingToScore
from napari_dental.networks.cnn_comparison import TrainedCnn, stored_cnns
from napari_dental.networks.smile_experiment import SmileExperiment, stored_experiments
from napari_dental.progress import Progress, silent
from napari_dental.report.classifier_tables import training_summary
from napari_dental.report.evaluation import StudyEvaluation, evaluate_study
from napari_dental.report.parts import FlowStage
from napari_dental.report.privacy import publishable_causes
from napari_dental.report.summaries import detection_summary
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study import Study
from napari_dental.study.erasure.markers import erased_photos
from napari_dental.study.folder import EXCLUDED
from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE
from napari_dental.study.tags import Tags


@dataclass
class Findings:
    """The results that a report shows.

    What a study is not yet ready for is None, and `unfinished` says why.
    """

    study: Study
    agreement: Agreement
    left_out: Counter[str]
    evaluation: StudyEvaluation | None = None
    peers: dict[str, ExaminerAndDetector] = field(default_factory=dict)
    training: Training | None = None
    cnns: dict[str, TrainedCnn] = field(default_factory=dict)
    experiments: list[SmileExperiment] = field(default_factory=list)
    causes: dict[str, str] = field(default_factory=dict)
    """The review's tags by photo id, fit to publish."""
    unfinished: str = ""

    @property
    def unreadable(self) -> list[str]:
        return self.evaluation.unreadable if self.evaluation else []

    def flow(self) -> list[FlowStage]:
        """How many photos reached each analysis, and why the others did not."""
        scored = len(self.evaluation.cases) if self.evaluation else 0
        in_study = scored + self.left_out.total()
        excluded = {}
        unscored = {}
        for why, photos in self.left_out.most_common():
            if why.startswith(EXCLUDED):
                excluded[why] = photos
            else:
                unscored[why] = photos
        erased = len(erased_photos(self.study.folder))
        stages = [FlowStage("Photos in the study", in_study, {})]
        if erased or excluded:
            removed = {"erased with their patient": erased} if erased else {}
            included = in_study - sum(excluded.values())
            stages = [
                FlowStage("Photos collected", in_study + erased, {}),
                FlowStage("Photos in the study", included, removed | excluded),
            ]
        scored_title = f"{self.study.kind.model_title} scored against a reference"
        stages.append(FlowStage(scored_title, scored, unscored))
        if not self.training:
            return stages
        graded = len(self.training.teeth.photos)
        tied = {"with a tie on class": scored - graded} if scored > graded else {}
        stages.append(FlowStage("Classified end to end", graded, tied))
        if self.training.as_published:
            dropped = self.training.dropped
            kept = graded - sum(dropped.values())
            stages.append(FlowStage("Classified as published", kept, dropped))
        return stages

    def summary(self) -> list[str]:
        """The headline of each analysis."""
        if isinstance(self.evaluation, SmileEvaluation):
            return [self.agreement.headline, detection_summary(self.evaluation)]
        lines = [SYNTHETIC_NOTICE] if self.study.protocol.synthetic else []
        lines.append(self.agreement.headline)
        if self.evaluation:
            lines.append(detection_summary(self.evaluation))
        if self.training:
            lines.append(training_summary(self.training))
        elif self.unfinished:
            lines.append(self.unfinished)
        return lines

    def as_json(self) -> dict[str, Any]:
        return {
            "synthetic": self.study.protocol.synthetic,
            "summary": self.summary(),
            "agreement": self.agreement.as_json(),
            "evaluation": self.evaluation.as_json() if self.evaluation else None,
            "training": self.training.as_json() if self.training else None,
        }


def gather(study: Study, progress: Progress = silent) -> Findings:
    """Run every analysis, detecting and training where that is not yet done.

    The CNNs, which take minutes to train, are only looked up.
    """
    agreement = analyse(study, progress)
    try:
        evaluation = evaluate_study(study, progress)
    except NothingToScore as nothing:
        why = (
            f"No photo has a reference to score {study.kind.model} on, so nothing was "
            "classified."
        )
        return Findings(study, agreement, nothing.left_out, unfinished=why)
    findings = Findings(study, agreement, evaluation.left_out, evaluation)
    tags = Tags(study, evaluation.model_identity).all()
    findings.causes = publishable_causes(study, tags)
    if isinstance(evaluation, SmileEvaluation):
        experiments = stored_experiments(LabelledCrops.of(study, progress))
        findings.experiments = list(experiments.all().values())
        return findings
    findings.peers = beside_examiners(evaluation, progress)
    findings.cnns = stored_cnns(evaluation)
    try:
        findings.training = train(evaluation, progress)
    except TooFewTeeth as error:
        findings.unfinished = str(error)
    return findings
