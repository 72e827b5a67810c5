"""What the report says, section by section."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from napari_dental.caries.detector_model import STUDYS_DETECTOR
from napari_dental.core.result_table import ResultTable
from napari_dental.learning.grader_model import GraderModel
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.report import assisted_section, charts, headings, summaries, tables
from napari_dental.report.agreement_page import agreement_parts
from napari_dental.report.changes import change_parts
from napari_dental.report.checklists import checklist_parts
from napari_dental.report.citations import with_citations
from napari_dental.report.classifier_section import classifier_parts
from napari_dental.report.evaluation import ScoredModel
from napari_dental.report.findings import Findings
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
from napari_dental.report.parts import Examples, Part, Plot
from napari_dental.report.patient_section import patient_section
from napari_dental.report.sample_section import sample_parts
from napari_dental.report.smile import cnn_parts
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study.damage import tag_problems

GRADER = "The grader"
EXAMPLES_PER_HEADING = 3
MOST_CAUSES_PICTURED = 8


def sections(findings: Findings) -> dict[str, list[Part]]:
    """The report's parts by heading. A section with nothing to say is left out."""
    by_heading: dict[str, Iterable[Part]] = {
        headings.SAMPLE: sample_parts(findings),
        headings.FLOW: [_flow_plot(findings)],
        headings.AGREEMENT: agreement_parts(findings.agreement),
    }
    models = [scored.evaluation.model for scored in findings.models]
    patients = list(patient_section(findings.loaded.cases, models))
    by_heading["Patients"] = patients
    by_heading["The models side by side"] = side_by_side_parts(findings.models)
    for scored in findings.models:
        by_heading[_heading_for(scored.evaluation)] = _model_parts(scored, findings)
    if findings.why_no_grader:
        by_heading[GRADER] = [findings.why_no_grader]
    by_heading[assisted_section.HEADING] = assisted_section.assisted_parts(
        findings.assisted
    )
    if findings.training:
        by_heading["Classifiers"] = classifier_parts(findings.training, findings.cnns)
    else:
        by_heading["Classifiers"] = [findings.unfinished]
    by_heading["Causes of error"] = _causes_parts(findings)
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


def _flow_plot(findings: Findings) -> Plot:
    caption = "The photos at each stage, and why the others were left out."
    return Plot("flow", caption, partial(charts.flow, findings.flow()))


def _heading_for(evaluation: ModelEvaluation) -> str:
    if evaluation.model.name == STUDYS_DETECTOR:
        return "Detection"
    if isinstance(evaluation, SmileEvaluation):
        return "The CNN"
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
    for part in parts:
        # A workbook finds its sheets by their titles, which models must not share.
        is_further_model = evaluation is not findings.evaluation
        if is_further_model and isinstance(part, ResultTable):
            yield titled_for(evaluation.model, part)
        else:
            yield part


def _causes_parts(findings: Findings) -> Iterator[Part]:
    """The first model's errors are pictured, and any other's once it is reviewed."""
    for position, scored in enumerate(findings.models):
        evaluation = scored.evaluation
        causes = findings.causes[evaluation.model.name]
        yield _count_errors(evaluation, causes)
        if position == 0:
            yield (
                "References made or changed after a model's answer was seen: "
                f"{evaluation.after_detector:,}."
            )
            yield from tag_problems(findings.study)
        photos_by_cause = Counter(causes.values())
        if photos_by_cause:
            caption = f"The causes given in the review of {evaluation.model.title}."
            yield Plot("causes", caption, partial(charts.causes, photos_by_cause))
            table = tables.causes_table(photos_by_cause)
            yield titled_for(evaluation.model, table) if position else table
        if evaluation.has_outlines and (causes or position == 0):
            examples = _examples(evaluation, causes)
            if examples.cases:
                yield examples


def _count_errors(evaluation: ModelEvaluation, causes: Mapping[str, str]) -> str:
    wrong = evaluation.leading.false_negatives() + evaluation.leading.false_positives()
    untagged = sum(photo_id not in causes for photo_id in wrong)
    model = evaluation.model.heading
    if evaluation.has_outlines:
        model = f"By {evaluation.leading_rule}, {evaluation.model.title}"
    sentence = (
        f"{model} is wrong on {summaries.subjects(evaluation, len(wrong))}, "
        f"{untagged:,} of them not yet given a cause."
    )
    if evaluation.leading_rule == "overlap":
        sentence += f" {summaries.poorly_outlined_sentence(evaluation)}"
    return sentence.strip()


def _examples(evaluation: ModelEvaluation, causes: Mapping[str, str]) -> Examples:
    """Teeth for each common cause or, with no tags yet, the most confident errors."""
    ids_by_heading = {}
    for cause, _ in Counter(causes.values()).most_common(MOST_CAUSES_PICTURED):
        ids_by_heading[cause] = [
            photo_id for photo_id, given in causes.items() if given == cause
        ]
    if not ids_by_heading:
        ids_by_heading = {
            "false negative": evaluation.leading.false_negatives(),
            "false positive": evaluation.leading.false_positives(),
        }
    # A photo in which no tooth is outlined cannot be cropped, and may show a face.
    outlined = {case.photo.id: case for case in evaluation.cases if case.outlined_tooth}
    pictured = []
    for heading, photo_ids in ids_by_heading.items():
        cases = [outlined[photo_id] for photo_id in photo_ids if photo_id in outlined]
        pictured += [(heading, case) for case in cases[:EXAMPLES_PER_HEADING]]
    return Examples(pictured)
