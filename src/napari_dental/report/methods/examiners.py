"""What Methods says of the examiners' readings, their agreement and the reference."""

from collections import Counter
from collections.abc import Sequence

from napari_dental.agreement.cases import Cases
from napari_dental.agreement.consensus import default_quorum
from napari_dental.agreement.ratings import grade_noun
from napari_dental.agreement.result import Agreement, has_near_misses
from napari_dental.agreement.standings import describe_reference_grades
from napari_dental.core.scale import Scale
from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import count, listing
from napari_dental.study import Reading, Study
from napari_dental.study.decisions import DecisionLog, PanelAction
from napari_dental.study.readings import RoundAnswers

CONSENSUS_OUTLINES = {
    "majority": "what at least half of those who drew an outline marked",
    "staple": "estimated by STAPLE",
}


def reading(study: Study, answers: RoundAnswers) -> list[str]:
    """Who read the photos, on what scale, and what is known of their blindness."""
    readings = _finished_readings(study, answers)
    if not readings:
        return ["No reading has been finished."]
    protocol = study.protocol
    title = "simulated examiner" if protocol.synthetic else "examiner"
    photos = "Synthetic photos" if protocol.synthetic else "Photos"
    examiners = count(len(answers.voters()), title)
    sentences = [
        f"{photos} were graded by {examiners} on {_describe_scale(study.scale)}.",
        *_criteria(study.scale),
        _blindness(readings),
        *_unassessed(study, answers),
    ]
    if study.kind.has_outlines:
        sentences.append(_outlining(readings, study.scale))
    if study.kind is SMILE:
        grade = study.scale.names[-1].capitalize()
        sentences.append(f"{grade} is defined as {protocol.gummy.rstrip('.')}.")
    return sentences


def _criteria(scale: Scale) -> list[str]:
    """A reader can look a published scale up, but not a study's own."""
    if scale.citation:
        return [f"The criteria were those of the {scale.title} scale."]
    criteria = [
        f"{grade.name}: {grade.description.rstrip('.')}"
        for grade in scale.grades
        if grade.description
    ]
    return [f"The criteria were as follows. {'. '.join(criteria)}."] if criteria else []


def _unassessed(study: Study, answers: RoundAnswers) -> list[str]:
    statuses = Counter(
        reading.status
        for photo in study.cases()
        for reading in answers.by_photo.get(photo.id, {}).values()
    )
    if not statuses["cannot assess"]:
        return []
    readings = count(statuses["cannot assess"], "more reading")
    return [
        f"In {readings} the examiner could not assess the photo, and so gave no grade "
        "to count in agreement or in the vote."
    ]


def _finished_readings(study: Study, answers: RoundAnswers) -> list[Reading]:
    readings: list[Reading] = []
    for photo in study.cases():
        readings += answers.done(photo.id).values()
    return readings


def _blindness(readings: list[Reading]) -> str:
    origins = Counter(_origin(reading) for reading in readings)
    parts = [f"{number:,} {origin}" for origin, number in origins.most_common()]
    return f"Of {count(len(readings), 'finished reading')}: {'; '.join(parts)}."


def _origin(reading: Reading) -> str:
    if reading.blindness == "unknown":
        return "made outside the plugin, not known to be blind"
    if reading.assistance:
        return "made with a model's draft in view"
    if reading.blindness == "not blind":
        return "made or changed after another answer was shown"
    if reading.declared_blind:
        return "made outside the plugin, and declared blind"
    return "made in the plugin before it showed any other answer"


def _describe_scale(scale: Scale) -> str:
    """The grades, and the classes of the main grouping."""
    if grade_noun(scale) == "grade":
        names = listing(scale.names, most=len(scale.names))
        grades = f"{count(len(scale.names), 'grade')}: {names}"
    else:
        grades = f"{grade_noun(scale)}s {_span(scale, range(len(scale.names)))}"
    if not scale.groupings:
        return grades
    grouping = scale.grouping()
    classes = [
        f"{each.name} ({_span(scale, grouping.members(position))})"
        for position, each in enumerate(grouping.classes)
    ]
    return f"{grades}, merged for analysis into {listing(classes, most=len(classes))}"


def _span(scale: Scale, grades: Sequence[int]) -> str:
    """Such as "3–6" for numbered grades in a row, and otherwise their names."""
    names = [scale.names[grade] for grade in grades]
    is_a_run = len(grades) > 1 and grades[-1] - grades[0] == len(grades) - 1
    if is_a_run and all(name.isdigit() for name in names):
        return f"{names[0]}–{names[-1]}"
    return ", ".join(names)


def _outlining(readings: list[Reading], scale: Scale) -> str:
    affected = [reading for reading in readings if reading.grade]
    outlined = [reading for reading in affected if reading.lesions]
    if not outlined:
        return f"No {scale.finding} was outlined."
    how_many = (
        f"{scale.finding.capitalize()}s were outlined in {len(outlined):,} of the "
        f"{count(len(affected), 'reading')} of {scale.condition}"
    )
    imported = sum(_has_imported_outline(reading) for reading in outlined)
    if imported == len(outlined):
        return f"{how_many}. All were imported, and how they were made is not recorded."
    if not scale.has_caries_tools:  # which has no click to outline
        return f"{how_many}, {len(outlined) - imported:,} of them in the plugin."
    clicked = sum(reading.clicked_outline for reading in outlined)
    if not imported:
        return f"{how_many}, and click to outline was used in {clicked:,} of those."
    return (
        f"{how_many}: {len(outlined) - imported:,} in the plugin, where click to "
        f"outline was used in {clicked:,}, and {imported:,} in imported files, which "
        "do not record how they were made."
    )


def _has_imported_outline(reading: Reading) -> bool:
    """Format 1 did not mark an import, but only the dock gives a reading `edits`."""
    if reading.clicked_outline:
        return False
    return reading.imported or not reading.edits


def agreement(result: Agreement) -> list[str]:
    """The statistics that the report's agreement tables hold."""
    sentences = _on_grades(result) if result.own.fleiss_kappa.n else []
    if result.measurements:
        names = listing(each.name for each in result.measurements)
        sentences.append(
            f"Agreement on {names} was measured by ICC(2,1), with the words of Koo and "
            "Li for its strength, and by Bland and Altman's limits of agreement."
        )
    return sentences


def _on_grades(result: Agreement) -> list[str]:
    if has_near_misses(result.own):
        statistics = (
            "Krippendorff's alpha and Gwet's AC1 and AC2, and within each pair of "
            "examiners by Cohen's kappa, unweighted and with linear and quadratic "
            "weights."
        )
    else:
        statistics = (
            "Krippendorff's nominal alpha and Gwet's AC1, and within each pair of "
            "examiners by Cohen's kappa."
        )
        if len(result.own.grades) > 2:
            statistics += (
                " The grades have no order, so all differences counted the same."
            )
    sentences = [
        "Agreement on grades was measured by observed agreement, Fleiss' kappa, "
        + statistics,
        "The words for its strength are those of Landis and Koch.",
    ]
    if result.thresholds:
        cuts = listing(figures.title for figures in result.thresholds.values())
        sentences.append(f"It was also measured on whether a photo was {cuts}.")
    further = list(result.questions)
    if result.special_codes:
        further.append(result.special_codes.title)
    if further:
        sentences.append(
            f"Agreement on {listing(further)} was measured apart from the grade."
        )
    if result.own.retests:
        sentences.append(
            "A re-test was compared with the same examiner's first reading in the "
            "same way."
        )
    if result.outlines and result.outlines.has_drawings:
        sentences.append(
            "Outlines were compared by Dice, intersection over union, the 95th "
            "percentile of the Hausdorff distance, the share of "
            f"{result.finding}s matched and ICC(2,1) of their area."
        )
    if result.outlines and result.outlines.clicked:
        sentences.append("Clicked outlines were compared apart from the others.")
    if result.edited_readings:
        sentences.append(
            f"For {count(result.edited_readings, 'reading')} changed after another "
            "answer was shown, agreement used the earlier answer."
        )
    if result.unblinded_readings:
        sentences.append(
            f"It left out {count(result.unblinded_readings, 'reading')} first made "
            "after another answer was shown."
        )
    return sentences


def reference(cases: Cases, answers: RoundAnswers) -> list[str]:
    """Where the references came from: a table, the panel, or the readings."""
    study = cases.study
    log = DecisionLog(study)
    rulings = [
        log.ruling(photo.id) for photo in study.cases() if not log.doubt(photo.id)
    ]
    decisions = [ruling for ruling in rulings if ruling and ruling.act == "decided"]
    outside = sum(decision.is_outside_reference for decision in decisions)
    by_panel = len(decisions) - outside
    examiners = len(answers.voters())

    sources = []
    if outside:
        sources.append(f"a grade from an outside table for {count(outside, 'photo')}")
    if by_panel:
        sources.append(f"the panel's decision for {count(by_panel, 'photo')}")
    uses_readings = examiners > 0 and len(decisions) < len(study.cases())
    if uses_readings:
        source = "the examiners' consensus" if examiners > 1 else "the one reading"
        sources.append(f"otherwise {source}" if sources else source)
    if not sources:
        return []

    sentences = [f"The reference was {listing(sources)}."]
    if uses_readings and examiners > 1:
        sentences.append(_consensus_rule(study, answers))
        sentences += _reference_grades(cases)
    return sentences + _examiners_outlines(study, answers, decisions)


def _examiners_outlines(
    study: Study, answers: RoundAnswers, decisions: list[PanelAction]
) -> list[str]:
    """A sentence if some decision says what is there, and the examiners say where."""
    deciders = set()
    for decision in decisions:
        marking = decision.marking
        if not marking or not marking.grade or marking.lesions is not None:
            continue
        readings = answers.done(decision.photo).values()
        if any(reading.grade and reading.lesions for reading in readings):
            outside = decision.is_outside_reference
            deciders.add("the outside table" if outside else "the panel")
    if not deciders:
        return []
    if len(answers.voters()) == 1:
        whose = "the one examiner's"
    else:
        whose = f"the examiners': {CONSENSUS_OUTLINES[study.protocol.consensus]}"
    return [
        f"Where {' or '.join(sorted(deciders))} gave only a grade, the reference's "
        f"outline was {whose}."
    ]


def _reference_grades(cases: Cases) -> list[str]:
    """The rule for a grade on the full scale, and how many were reached each way."""
    scale = cases.study.scale
    if len(scale.grades) == 2:
        return []
    rule = f"The reference {grade_noun(scale)} was the one that more than half gave"
    if scale.ordered:
        rule += ", or else the median, if that was one grade in the agreed class"
    return [f"{rule}. {describe_reference_grades(cases)}".strip()]


def _consensus_rule(study: Study, answers: RoundAnswers) -> str:
    protocol = study.protocol
    quorum = protocol.quorum or default_quorum(len(answers.awaited_voters()))
    needed = f"A consensus needed {count(quorum, 'reading')}"
    if len(study.scale.grades) == 2 and not study.scale.has_outlines:
        return f"{needed}, and more than half of the votes."
    rule = f"{needed}; presence and then class went by more than half of the votes"
    readings = _finished_readings(study, answers)
    if any(reading.grade and reading.lesions for reading in readings):
        return f"{rule}, and the outline was {CONSENSUS_OUTLINES[protocol.consensus]}."
    return f"{rule}."
