"""What the report says, section by section."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from napari_dental.caries.evaluation import Evaluation
from napari_dental.caries.peers import ExaminerAndDetector
from napari_dental.caries.scoring import Scored
from napari_dental.core.result_table import percent
from napari_dental.core.wording import count
from napari_dental.report import charts, smile, tables
from napari_dental.report.agreement_figures import heat_map
from napari_dental.report.classifier_section import classifier_parts
from napari_dental.report.evaluation import StudyEvaluation
from napari_dental.report.findings import Findings
from napari_dental.report.methods.paragraphs import methods
from napari_dental.report.parts import Examples, Part, Plot
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study.damage import tag_problems

EXAMPLES = 3


def sections(findings: Findings) -> dict[str, list[Part]]:
    """By heading. A section with nothing to say is left out."""
    evaluation, training = findings.evaluation, findings.training
    if isinstance(evaluation, SmileEvaluation):
        models = {"The CNN": smile.cnn_parts(evaluation, findings.experiments)}
    elif evaluation:
        models = {"Detection": detection_parts(evaluation, findings.peers)}
    else:
        models = {}
    parts: dict[str, Iterable[Part]] = {
        "Flow of photos": _flow(findings),
        "Agreement between examiners": _agreement(findings),
        **models,
        "Classifiers": classifier_parts(training, findings.cnns)
        if training
        else [findings.unfinished],
        "Causes of error": _errors(findings, evaluation) if evaluation else [],
        "Methods": methods(findings),
    }
    said = {heading: list(filter(None, each)) for heading, each in parts.items()}
    return {heading: each for heading, each in said.items() if each}


def _flow(findings: Findings) -> Iterator[Part]:
    yield Plot(
        "flow",
        "The photos at each stage, and why the others were left out.",
        partial(charts.flow, findings.flow()),
    )


def _agreement(findings: Findings) -> Iterator[Part]:
    agreement = findings.agreement
    yield " ".join([agreement.headline, *agreement.notes])
    if agreement.own.fleiss_kappa.n:
        caption = "Agreement within each pair of examiners. The diagonal holds an examiner's own re-test, if any."
        yield Plot("agreement", caption, partial(heat_map, agreement))
    yield from agreement.tables().values()


def detection_parts(
    evaluation: Evaluation, peers: Mapping[str, ExaminerAndDetector]
) -> Iterator[Part]:
    yield f"{tables.detection_summary(evaluation)} The positive class is caries."
    yield " ".join(evaluation.notes)
    yield evaluation.description.caveat
    if evaluation.disputes:
        yield tables.disputes(evaluation)
    yield tables.outcomes_sentence(evaluation)
    yield tables.outcomes(evaluation)
    yield Plot(
        "detection",
        tables.TWO_BY_TWO,
        partial(charts.confusions, evaluation.two_by_two),
    )
    yield from (tables.detection(evaluation), tables.by_grade(evaluation))
    if evaluation.clicked:
        yield tables.by_origin(evaluation)
    if evaluation.mean_overlap.n:
        mean = percent(evaluation.mean_overlap)
        yield f"The mean overlap with the lesions outlined by hand is {mean}."
        caption = "Sensitivity, with its interval, had the cut-off been another. The dashed line is the study's."
        yield Plot("cut-off", caption, partial(charts.cut_off, evaluation))
    if peers:
        yield "Each examiner, and the detector on the same teeth, by overlap with the others' consensus:"
        yield tables.peers(peers)


def _errors(findings: Findings, evaluation: StudyEvaluation) -> Iterator[Part]:
    scale, causes = findings.study.scale, findings.causes
    said = evaluation.leading.predictions
    missed = said.cell(1, 0) + said.cell(1, said.no_answer)
    extra = said.cell(0, 1) + said.cell(0, said.no_answer)
    untagged = [id for id in missed + extra if id not in causes]
    teeth = count(len(missed + extra), "tooth", "teeth")
    wrong = (
        f"By {evaluation.leading_rule}, the detector is wrong on {teeth}"
        if scale.kind.has_outlines
        else f"The CNN is wrong on {count(len(missed + extra), 'smile')}"
    )
    yield (
        f"{wrong}, "
        f"{len(untagged):,} of them not yet given a cause. References made or changed after {scale.kind.model}'s "
        f"answer was seen: {evaluation.after_detector:,}."
    )
    yield from tag_problems(findings.study)
    tagged = Counter(causes.values())
    if tagged:
        yield Plot(
            "causes", "The causes given in the review.", partial(charts.causes, tagged)
        )
        yield tables.causes(tagged)
    groups = {
        cause: [id for id in causes if causes[id] == cause]
        for cause, _ in tagged.most_common(8)
    }
    # A photo in which no tooth is outlined cannot be cropped, and may show a face.
    cases = {
        case.photo.id: case
        for case in evaluation.cases
        if isinstance(case, Scored) and case.outlined_tooth
    }
    pictured = [
        (heading, cases[id])
        for heading, ids in (
            groups or {"false negative": missed, "false positive": extra}
        ).items()
        for id in [id for id in ids if id in cases][:EXAMPLES]
    ]
    if pictured:
        yield Examples(pictured)
