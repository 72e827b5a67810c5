"""How many photos reached each analysis, and why the others did not."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count
from napari_dental.learning.training import Training
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.model import Model
from napari_dental.report import charts
from napari_dental.report.findings import Findings
from napari_dental.report.parts import FlowStage, Plot
from napari_dental.study import Study
from napari_dental.study.erasure.markers import erased_photos
from napari_dental.study.folder import EXCLUDED


class Flow(NamedTuple):
    """The photos' way to one model's result."""

    stages: list[FlowStage]
    model: Model | None = None
    """None where the report has one flow, which then needs no name."""
    unanswered: int = 0

    def plot(self) -> Plot:
        caption = "The photos at each stage, and why the others were left out."
        if self.model:
            caption = f"{self.model.heading}: {caption[0].lower()}{caption[1:]}"
        if self.unanswered:
            photos = count(self.unanswered, "photo")
            caption += f" The scores include {photos} with no answer, counted as wrong."
        return Plot("flow", caption, partial(charts.flow, self.stages))

    def table(self) -> ResultTable:
        rows: list[list[object]] = []
        for stage in self.stages:
            for why, photos in stage.left_out.items():
                rows.append([f"Left out: {why}", photos])
            rows.append([stage.name, stage.photos])
        title = "Flow of photos"
        if self.model:
            title = f"{self.model.short_heading}: {title}"
        return ResultTable(title, ["Stage", "Photos"], rows)


def flows(findings: Findings) -> list[Flow]:
    """One for each imported model, and one for the study's default model."""
    evaluations = [
        scored.evaluation
        for scored in findings.models
        if scored.is_imported or scored.evaluation is findings.default_evaluation
    ]
    if not evaluations:
        last = FlowStage("With a reference", findings.with_reference, findings.left_out)
        return [Flow(_stages_up_to(last, findings.study))]
    found = [_flow_of(evaluation, findings) for evaluation in evaluations]
    return found if len(found) > 1 else [found[0]._replace(model=None)]


def _flow_of(evaluation: ModelEvaluation, findings: Findings) -> Flow:
    name = evaluation.model.short_heading
    scored = len(evaluation.cases)
    last = FlowStage(f"{name} scored against a reference", scored, evaluation.left_out)
    stages = _stages_up_to(last, findings.study)
    unanswered = Counter(
        _why_unanswered(case.answer.why)
        for case in evaluation.cases
        if not case.answered
    )
    if findings.training and evaluation is findings.detector_evaluation:
        stages += _classifier_stages(findings.training, scored)
    elif unanswered:
        answered = scored - unanswered.total()
        stages.append(FlowStage(f"{name} gave an answer", answered, unanswered))
    return Flow(stages, evaluation.model, unanswered.total())


def _why_unanswered(why: str) -> str:
    reason = f" ({why})" if why else ""
    return f"with no answer{reason}, scored as wrong"


def _stages_up_to(last: FlowStage, study: Study) -> list[FlowStage]:
    """`last` comes with every photo that was left out, the excluded ones too."""
    in_study = last.photos + sum(last.left_out.values())
    excluded = {}
    unscored = {}
    for why, photos in Counter(last.left_out).most_common():
        if why.startswith(EXCLUDED):
            excluded[why] = photos
        else:
            unscored[why] = photos
    erased = len(erased_photos(study.folder))
    stages = [FlowStage("Photos in the study", in_study, {})]
    if erased or excluded:
        removed = {"erased with their patient": erased} if erased else {}
        included = in_study - sum(excluded.values())
        stages = [
            FlowStage("Photos collected", in_study + erased, {}),
            FlowStage("Photos in the study", included, removed | excluded),
        ]
    return [*stages, last._replace(left_out=unscored)]


def _classifier_stages(training: Training, scored: int) -> list[FlowStage]:
    graded = len(training.teeth.photos)
    tied = {}
    if scored > graded:
        tied["with no agreement on how severe"] = scored - graded
    stages = [FlowStage("Classified end to end", graded, tied)]
    if training.as_published:
        kept = graded - sum(training.dropped.values())
        stages.append(FlowStage("Classified as published", kept, training.dropped))
    return stages
