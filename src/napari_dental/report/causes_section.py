"""The report's section on each model's errors, with their causes and examples."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from napari_dental.core.outline import Outline
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.scored_case import ScoredCase
from napari_dental.report import charts, summaries, tables
from napari_dental.report.findings import Findings
from napari_dental.report.model_section import titled_for
from napari_dental.report.parts import Examples, Part, Plot
from napari_dental.study.damage import tag_problems

EXAMPLES_PER_HEADING = 3
MOST_CAUSES_PICTURED = 8


def causes_parts(findings: Findings) -> Iterator[Part]:
    """Pictured are the first model's errors, an imported one's and a reviewed one's."""
    teeth = _outlined_teeth(findings)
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
            if findings.titles_tables_with_model(evaluation):
                table = titled_for(evaluation.model, table)
            yield table
        is_pictured = position == 0 or scored.is_imported or bool(causes)
        if is_pictured and findings.study.scale.has_outlines:
            examples = _examples(evaluation, causes, teeth)
            if examples.cases or examples.without_tooth:
                yield examples


def _count_errors(evaluation: ModelEvaluation, causes: Mapping[str, str]) -> str:
    wrong = evaluation.leading.false_negatives() + evaluation.leading.false_positives()
    untagged = sum(photo_id not in causes for photo_id in wrong)
    model = evaluation.model.heading
    if evaluation.has_outlines:
        model = f"By {evaluation.leading_rule}, {evaluation.model.title}"
    errors = summaries.subjects(evaluation, len(wrong))
    if evaluation.leading_rule == "presence":
        errors += f" as to whether there is any {evaluation.study.scale.condition}"
    sentence = (
        f"{model} is wrong on {errors}, {untagged:,} of them not yet given a cause."
    )
    others = len(causes.keys() - set(wrong))
    if others:
        sentence += (
            f" A cause was also given for {summaries.subjects(evaluation, others)} "
            "besides, such as those with a wrong grade."
        )
    if evaluation.leading_rule == "overlap":
        sentence += f" {summaries.poorly_outlined_sentence(evaluation)}"
    return sentence.strip()


def _outlined_teeth(findings: Findings) -> dict[str, Outline]:
    """By photo id, from the reference or any model. Imported masks outline no tooth."""
    teeth: dict[str, Outline] = {}
    for scored in findings.models:
        for case in scored.evaluation.cases:
            if case.outlined_tooth:
                teeth.setdefault(case.photo.id, case.outlined_tooth)
    return teeth


def _examples(
    evaluation: ModelEvaluation, causes: Mapping[str, str], teeth: Mapping[str, Outline]
) -> Examples:
    """A photo in which no tooth is outlined cannot be cropped, and may show a face."""
    by_id = {case.photo.id: case for case in evaluation.cases}
    pictured = []
    wanted = 0
    for heading, photo_ids in _photos_by_heading(evaluation, causes).items():
        cases = [by_id[photo_id] for photo_id in photo_ids if photo_id in by_id]
        wanted += min(len(cases), EXAMPLES_PER_HEADING)
        outlined = [case for case in cases if case.photo.id in teeth]
        for case in outlined[:EXAMPLES_PER_HEADING]:
            tooth = teeth[case.photo.id]
            pictured.append((heading, _as_pictured(case, tooth, evaluation)))
    return Examples(pictured, wanted - len(pictured), evaluation.has_outlines)


def _photos_by_heading(
    evaluation: ModelEvaluation, causes: Mapping[str, str]
) -> dict[str, list[str]]:
    """Those of each common cause or, with no tags yet, the most confident errors."""
    if causes:
        commonest = Counter(causes.values()).most_common(MOST_CAUSES_PICTURED)
        return {
            cause: [photo_id for photo_id, given in causes.items() if given == cause]
            for cause, _ in commonest
        }
    by_overlap = evaluation.leading_rule == "overlap"
    return {
        "false negative": evaluation.by_presence.false_negatives(),
        "found but poorly outlined": evaluation.poorly_outlined if by_overlap else [],
        "false positive": evaluation.by_presence.false_positives(),
    }


def _as_pictured(
    case: ScoredCase, tooth: Outline, evaluation: ModelEvaluation
) -> ScoredCase:
    """With a tooth to crop to. A model that draws nothing has missed no outline."""
    reference = case.reference.with_changes(tooth=case.outlined_tooth or tooth)
    if not evaluation.has_outlines:
        reference = reference.with_changes(lesions=None)
    return replace(case, reference=reference)
