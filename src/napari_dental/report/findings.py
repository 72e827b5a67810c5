"""Every analysis of a study, run once for the report."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from napari_dental.agreement.analysis import analyse
from napari_dental.agreement.result import Agreement
from napari_dental.caries.peers import ExaminerAndDetector, beside_examiners
from napari_dental.learning.comparison import TooFewTeeth
from napari_dental.learning.smile_training import Labelled
from napari_dental.learning.training import Training, train
from napari_dental.metrics.evaluation import NothingToScore
from napari_dental.networks.cnn_comparison import Cnn, stored_cnns
from napari_dental.networks.smile_experiment import Experiment, stored_experiments
from napari_dental.progress import Progress, silent
from napari_dental.report import classifier_tables, smile, tables
from napari_dental.report.evaluation import StudyEvaluation, evaluate_study
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study import Study
from napari_dental.study.protocol import SYNTHETIC
from napari_dental.study.tags import CAUSES, Tag, Tags


class Stage(NamedTuple):
    """A step in the flow of photos."""

    name: str
    photos: int
    lost: Mapping[str, int]
    """How many were left out since the stage before, for each reason."""


@dataclass
class Findings:
    """What a study is not yet ready for is None, and `unfinished` says why."""

    study: Study
    agreement: Agreement
    left_out: Counter[str]
    evaluation: StudyEvaluation | None = None
    peers: dict[str, ExaminerAndDetector] = field(default_factory=dict)
    training: Training | None = None
    cnns: dict[str, Cnn] = field(default_factory=dict)
    experiments: list[Experiment] = field(default_factory=list)
    causes: dict[str, str] = field(default_factory=dict)
    """The review's tags by photo id, fit to publish."""
    unfinished: str = ""

    @property
    def unreadable(self) -> list[str]:
        return self.evaluation.unreadable if self.evaluation else []

    def flow(self) -> list[Stage]:
        cases = self.evaluation.cases if self.evaluation else []
        model = "Detector" if self.study.kind.has_outlines else "CNN"
        stages = [
            Stage("Photos in the study", len(cases) + self.left_out.total(), {}),
            Stage(
                f"{model} scored against a reference",
                len(cases),
                dict(self.left_out.most_common()),
            ),
        ]
        if self.training:
            graded = len(self.training.teeth.photos)
            stages.append(
                Stage(
                    "Classified end to end",
                    graded,
                    +Counter({"with a tie on class": len(cases) - graded}),
                )
            )
        if self.training and self.training.as_published:
            dropped = self.training.dropped
            stages.append(
                Stage(
                    "Classified as published", graded - sum(dropped.values()), dropped
                )
            )
        return stages

    def summary(self) -> list[str]:
        if isinstance(self.evaluation, SmileEvaluation):
            return [self.agreement.headline, smile.summary(self.evaluation)]
        lines = [
            SYNTHETIC if self.study.protocol.synthetic else "",
            self.agreement.headline,
            tables.detection_summary(self.evaluation) if self.evaluation else "",
            classifier_tables.training_summary(self.training)
            if self.training
            else self.unfinished,
        ]
        return [line for line in lines if line]

    def as_json(self) -> dict[str, Any]:
        return {
            "synthetic": self.study.protocol.synthetic,
            "summary": self.summary(),
            "agreement": self.agreement.as_json(),
            "evaluation": self.evaluation and self.evaluation.as_json(),
            "training": self.training and self.training.as_json(),
        }


def gather(study: Study, progress: Progress = silent) -> Findings:
    """Detect and train where that is not yet done. The CNNs, which take minutes, are only looked up."""
    agreement = analyse(study, progress)
    try:
        evaluation = evaluate_study(study, progress)
    except NothingToScore as nothing:
        why = f"No photo has a reference to score {study.kind.model} on, so nothing was classified."
        return Findings(study, agreement, nothing.left_out, unfinished=why)
    findings = Findings(study, agreement, evaluation.left_out, evaluation)
    findings.causes = _withholding(study, Tags(study, evaluation.model_identity).all())
    if isinstance(evaluation, SmileEvaluation):
        findings.experiments = list(
            stored_experiments(Labelled.of(study, progress)).all().values()
        )
        return findings
    findings.peers, findings.cnns = (
        beside_examiners(evaluation, progress),
        stored_cnns(evaluation),
    )
    try:
        findings.training = train(evaluation, progress)
    except TooFewTeeth as error:
        findings.unfinished = str(error)
    return findings


def _withholding(study: Study, tags: dict[str, Tag]) -> dict[str, str]:
    """Each cause, with any patient, photo's name or path taken out of a reviewer's own words."""
    private = {
        word
        for photo in study.photos.all()
        for word in (photo.name, photo.patient)
        if word
    }
    words = "|".join(map(re.escape, sorted(private, key=len, reverse=True)))
    path = r"(?:\b[a-z]:[\\/]|\\\\|(?<![\w<])~?/(?=\S)).*"  # to the end, as a path may hold spaces
    pattern = re.compile(rf"{path}|(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE)
    return {
        id: t.cause if t.cause in CAUSES else pattern.sub("[withheld]", t.cause)
        for id, t in tags.items()
    }
