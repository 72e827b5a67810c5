"""What the report says, section by section."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from napari_dental.caries.detector_model import STUDYS_DETECTOR
from napari_dental.core.result_table import ResultTable
from napari_dental.learning.grader_model import GraderModel
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.report import assisted_section, headings
from napari_dental.report.agreement_page import agreement_parts
from napari_dental.report.causes_section import causes_parts
from napari_dental.report.changes import change_parts
from napari_dental.report.checklists import checklist_parts
from napari_dental.report.citations import with_citations
from napari_dental.report.classifier_section import classifier_parts
from napari_dental.report.evaluation import ScoredModel
from napari_dental.report.findings import Findings
from napari_dental.report.flow import flows
from napari_dental.report.grader_section import grader_parts
from napari_dental.report.methods.paragraphs import methods
from napari_dental.report.model_section import (
    beyond_its_own_section,
    has_content,
    model_parts,
    presence_parts,
    side_by_side_parts,
    titled_for,
)
from napari_dental.report.parts import Part
from napari_dental.report.patient_section import patient_section
from napari_dental.report.sample_section import sample_parts
from napari_dental.report.smile import cnn_parts
from napari_dental.smile.evaluation import SmileEvaluation

GRADER = "The grader"


def sections(findings: Findings) -> dict[str, list[Part]]:
    """The report's parts by heading. A section with nothing to say is left out."""
    by_heading: dict[str, Iterable[Part]] = {
        headings.SAMPLE: sample_parts(findings),
        headings.FLOW: [flow.plot() for flow in flows(findings)],
        headings.AGREEMENT: agreement_parts(findings.agreement),
    }
    models = [scored.evaluation.model for scored in findings.models]
    patients = list(patient_section(findings.loaded.cases, models))
    by_heading["Patients"] = patients
    by_heading["The models side by side"] = side_by_side_parts(findings.models)
    for scored in findings.models:
        heading = _heading_for(scored.evaluation, findings)
        by_heading[heading] = _model_parts(scored, findings)
    by_heading["Models without a score"] = findings.unscored
    if findings.why_no_grader:
        by_heading[GRADER] = [findings.why_no_grader]
    by_heading[assisted_section.HEADING] = assisted_section.assisted_parts(
        findings.assisted
    )
    if findings.training:
        by_heading["Classifiers"] = classifier_parts(findings.training, findings.cnns)
    else:
        by_heading["Classifiers"] = [findings.unfinished]
    by_heading["Causes of error"] = causes_parts(findings)
    by_heading[headings.CHANGES] = change_parts(findings.study)
    paragraphs = methods(findings, counts_patients=bool(patients))
    paragraphs, works = with_citations(paragraphs, findings.study.scale)
    by_heading[headings.METHODS] = paragraphs
    by_heading["References"] = works
    filled = _with_content(by_heading)
    checklists = {"Reporting checklists": checklist_parts(findings, filled)}
    return filled | _with_content(checklists)


def _with_content(by_heading: Mapping[str, Iterable[Part]]) -> dict[str, list[Part]]:
    filled = {}
    for heading, parts in by_heading.items():
        not_empty = [part for part in parts if has_content(part)]
        if not_empty:
            filled[heading] = not_empty
    return filled


def _heading_for(evaluation: ModelEvaluation, findings: Findings) -> str:
    if evaluation.model.name == STUDYS_DETECTOR:
        return "Detection" if evaluation is findings.evaluation else "The detector"
    if isinstance(evaluation, SmileEvaluation):
        return "The smile network"
    if isinstance(evaluation.model, GraderModel):
        return GRADER
    return f"Model: {evaluation.model.name}"


def _model_parts(scored: ScoredModel, findings: Findings) -> Iterator[Part]:
    evaluation = scored.evaluation
    if isinstance(evaluation, SmileEvaluation):
        yield from cnn_parts(evaluation, findings.experiments)
        parts = beyond_its_own_section(scored)
    elif findings.grader and isinstance(evaluation.model, GraderModel):
        yield from grader_parts(findings.grader, findings.study.scale)
        parts = chain(presence_parts(evaluation), beyond_its_own_section(scored))
    else:
        parts = model_parts(scored)
    names_model = findings.titles_tables_with_model(evaluation)
    for part in parts:
        if names_model and isinstance(part, ResultTable):
            yield titled_for(evaluation.model, part)
        else:
            yield part
