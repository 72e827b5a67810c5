"""What the report says, section by section."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.caries.peers import ExaminerAndDetector
from napari_dental.core.result_table import percent
from napari_dental.core.wording import count
from napari_dental.report import charts, summaries, tables
from napari_dental.report.agreement_figures import heat_map
from napari_dental.report.changes import change_parts
from napari_dental.report.classifier_section import classifier_parts
from napari_dental.report.evaluation import StudyEvaluation
from napari_dental.report.findings import Findings
from napari_dental.report.methods.paragraphs import methods
from napari_dental.report.parts import Examples, Part, Plot
from napari_dental.report.smile import cnn_parts
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study.damage import tag_problems

EXAMPLES_PER_HEADING = 3
MOST_CAUSES_PICTURED = 8


def sections(findings: Findings) -> dict[str, list[Part]]:
    """The report's parts by heading. A section with nothing to say is left out."""
    evaluation = findings.evaluation
    by_heading: dict[str, Iterable[Part]] = {
        "Flow of photos": [_flow_plot(findings)],
        "Agreement between examiners": _agreement_parts(findings),
    }
    if isinstance(evaluation, SmileEvaluation):
        by_heading["The CNN"] = cnn_parts(evaluation, findings.experiments)
    elif evaluation:
        by_heading["Detection"] = detection_parts(evaluation, findings.peers)
    if findings.training:
        by_heading["Classifiers"] = classifier_parts(findings.training, findings.cnns)
    else:
        by_heading["Classifiers"] = [findings.unfinished]
    if evaluation:
        by_heading["Causes of error"] = _error_parts(evaluation, findings.causes)
    by_heading["Changes to the study"] = change_parts(findings.study)
    by_heading["Methods"] = methods(findings)

    filled = {}
    for heading, parts in by_heading.items():
        not_empty = [part for part in parts if part]
        if not_empty:
            filled[heading] = not_empty
    return filled


def _flow_plot(findings: Findings) -> Plot:
    caption = "The photos at each stage, and why the others were left out."
    return Plot("flow", caption, partial(charts.flow, findings.flow()))


def _agreement_parts(findings: Findings) -> Iterator[Part]:
    agreement = findings.agreement
    yield " ".join([agreement.headline, *agreement.notes])
    if agreement.own.fleiss_kappa.n:
        caption = (
            "Agreement within each pair of examiners. The diagonal holds an "
            "examiner's own re-test, if any."
        )
        yield Plot("agreement", caption, partial(heat_map, agreement))
    yield from agreement.tables().values()


def detection_parts(
    evaluation: DetectorEvaluation, peers: Mapping[str, ExaminerAndDetector]
) -> Iterator[Part]:
    """The Detection section, which the Review step also shows in a window."""
    yield f"{summaries.detection_summary(evaluation)} The positive class is caries."
    yield " ".join(evaluation.notes)
    yield evaluation.description.caveat
    if evaluation.disputes:
        yield tables.disputes_table(evaluation)
    yield summaries.outcomes_sentence(evaluation)
    yield tables.outcomes_table(evaluation)
    yield Plot(
        "detection",
        summaries.TWO_BY_TWO_CAPTION,
        partial(charts.confusions, evaluation.two_by_two),
    )
    yield tables.detection_table(evaluation)
    yield tables.grades_table(evaluation)
    if evaluation.clicked:
        yield tables.clicked_table(evaluation)
    if evaluation.mean_overlap.n:
        mean = percent(evaluation.mean_overlap)
        yield (
            f"The mean overlap is {mean}, on the carious teeth that have an "
            f"{evaluation.outline_name}."
        )
        caption = (
            "Sensitivity, with its interval, had the cut-off been another. The dashed "
            "line is the study's."
        )
        yield Plot("cut-off", caption, partial(charts.cut_off, evaluation))
    if peers:
        yield (
            "Each examiner, and the detector on the same teeth, by overlap with the "
            "others' consensus:"
        )
        yield tables.peers_table(peers)


def _error_parts(
    evaluation: StudyEvaluation, causes: Mapping[str, str]
) -> Iterator[Part]:
    """The Causes of error section. `causes` is by photo id."""
    yield _count_errors(evaluation, causes)
    yield from tag_problems(evaluation.study)
    photos_by_cause = Counter(causes.values())
    if photos_by_cause:
        caption = "The causes given in the review."
        yield Plot("causes", caption, partial(charts.causes, photos_by_cause))
        yield tables.causes_table(photos_by_cause)
    if isinstance(evaluation, DetectorEvaluation):
        examples = _examples(evaluation, causes)
        if examples.cases:
            yield examples


def _count_errors(evaluation: StudyEvaluation, causes: Mapping[str, str]) -> str:
    kind = evaluation.study.kind
    wrong = evaluation.leading.false_negatives() + evaluation.leading.false_positives()
    untagged = sum(photo_id not in causes for photo_id in wrong)
    if isinstance(evaluation, DetectorEvaluation):
        model = f"By {evaluation.leading_rule}, the detector"
    else:
        model = "The CNN"
    return (
        f"{model} is wrong on {count(len(wrong), kind.subject, kind.subjects)}, "
        f"{untagged:,} of them not yet given a cause. References made or changed "
        f"after {kind.model}'s answer was seen: {evaluation.after_detector:,}."
    )


def _examples(evaluation: DetectorEvaluation, causes: Mapping[str, str]) -> Examples:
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
