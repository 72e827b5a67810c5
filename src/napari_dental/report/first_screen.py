"""The few lines that open the report. Each section then gives its result in full."""

from napari_dental.agreement.headline import strength
from napari_dental.agreement.result import Agreement
from napari_dental.core.wording import count
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.report.assisted_section import assisted_verdict
from napari_dental.report.comparisons import non_inferiority_verdict
from napari_dental.report.findings import Findings
from napari_dental.report.patients import photos_and_patients
from napari_dental.report.summaries import percent_range, subjects


def first_screen(findings: Findings) -> list[str]:
    """What was studied, how well the examiners agree, and how good each model is."""
    lines = [_what_was_studied(findings), _how_well_they_agree(findings.agreement)]
    for scored in findings.models:
        line = _how_good(scored.evaluation)
        if scored.examiners:
            line += f" {non_inferiority_verdict(scored.examiners)}"
        lines.append(line.strip())
    return lines + [assisted_verdict(effect) for effect in findings.assisted]


def _what_was_studied(findings: Findings) -> str:
    scale = findings.study.scale
    title = "simulated examiner" if findings.study.protocol.synthetic else "examiner"
    examiners = count(len(findings.loaded.cases.examiners), title)
    return (
        f"{photos_and_patients(findings.photos)}, graded by {examiners}. "
        f"{scale.summary}."
    )


def _how_well_they_agree(agreement: Agreement) -> str:
    kappa = agreement.own.fleiss_kappa
    if kappa.value is None:
        return agreement.headline
    return (
        f"The examiners' agreement is {strength(kappa.value)}: Fleiss' kappa is "
        f"{kappa}, on {count(kappa.n, 'photo')}."
    )


def _how_good(evaluation: ModelEvaluation) -> str:
    headline = evaluation.headline
    scored_on = subjects(evaluation, headline.photos)
    sensitivity = percent_range(evaluation.headline_by_presence.sensitivity)
    if headline.by == "overlap":
        sensitivity += (
            f" as to whether there is any {evaluation.study.scale.condition}, or "
            f"{percent_range(headline.sensitivity)} if its outline must also match the "
            "examiners',"
        )
    elif evaluation.has_outlines or len(evaluation.study.scale.grades) > 2:
        scored_on += " by presence"
    if headline.disputed:
        scored_on += f", {headline.disputed:,} disputed"
    unanswered = sum(not case.answered for case in evaluation.headline_cases)
    if unanswered:
        scored_on += f", {unanswered:,} unanswered"
    line = (
        f"{evaluation.model.heading}: sensitivity {sensitivity} and "
        f"specificity {percent_range(headline.specificity)}, on {scored_on}."
    )
    exact = evaluation.grades.accuracy
    if len(evaluation.study.scale.grades) > 2 and exact.value is not None:
        line += f" Its exact grade is right on {exact.value:.0%} of {exact.n:,}."
    if evaluation.drafted:
        line += " This flatters it, as examiners began from its drafts."
    return line
