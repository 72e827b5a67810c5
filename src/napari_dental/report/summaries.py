"""An evaluation in sentences, as the commands, the dock and the report give it."""

from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.core.result_table import percent
from napari_dental.core.wording import count, listing
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.headline import Headline, Range


def two_by_two_caption(evaluation: ModelEvaluation) -> str:
    finding = evaluation.study.scale.finding
    return (
        f"By overlap, a tooth is counted negative if its {finding} was missed or "
        f"poorly outlined. By presence, any {finding} that was found counts, wherever "
        "it was outlined. A photo with no answer counts as wrong."
    )


def percent_range(figure: Range) -> str:
    """A range as "50.0% to 75.0% (15.0–95.0)". The interval spans both ends' own.

    Ends that are equal, or of which one is undefined, are given as one figure.
    """
    worst = figure.worst if figure.worst.value is not None else figure.best
    best = figure.best if figure.best.value is not None else figure.worst
    if worst.value == best.value:
        on_fewer_photos = min(worst, best, key=lambda end: end.n)
        return percent(on_fewer_photos)
    ends = f"{worst.value:.1%} to {best.value:.1%}"
    if worst.low is None or best.high is None:
        return ends
    return f"{ends} ({100 * worst.low:.1f}–{100 * best.high:.1f})"


def detection_summary(evaluation: ModelEvaluation) -> str:
    """A model's headline, with what must stand beside it."""
    sentences = [headline_sentence(evaluation), *overlap_sentences(evaluation)]
    unanswered = sum(not case.answered for case in evaluation.headline_cases)
    if unanswered:
        photos = count(unanswered, "photo")
        sentences.append(f"It gave no answer on {photos}, counted as wrong.")
    if evaluation.drafted:
        photos = count(evaluation.drafted, "photo")
        sentences.append(
            f"It is not scored on {photos} whose reference began as its own draft. "
            "Drafts come least certain first, so the rest may be the easier ones."
        )
    return " ".join(sentences)


def subjects(evaluation: ModelEvaluation, number: int) -> str:
    """Such as "60 teeth", or "60 real smiles" where generated ones are left out."""
    kind = evaluation.study.kind
    real = "real " if kind.generated_photos_only_train else ""
    return count(number, real + kind.subject, real + kind.subjects)


def affected(evaluation: ModelEvaluation, number: int) -> str:
    """Such as "12 teeth with caries"."""
    return f"{subjects(evaluation, number)} with {evaluation.study.scale.condition}"


def headline_sentence(evaluation: ModelEvaluation) -> str:
    """How often the model is right, with its sensitivity and specificity."""
    headline = evaluation.headline
    model = evaluation.model.heading
    if isinstance(evaluation, DetectorEvaluation):
        description = evaluation.description
        model += f" “{description.name}”" if description.kind == "custom" else ""
    unsettled = ""
    if headline.disputed:
        disputed = count(headline.disputed, "disputed photo")
        unsettled = f", depending on how the panel settles {disputed}"
    if headline.by == "overlap":
        by_presence = evaluation.headline_by_presence
        return (
            f"{model} is {right_by_both_rules(evaluation)}{unsettled}. Its sensitivity "
            f"is {percent_range(by_presence.sensitivity)} by presence and "
            f"{percent_range(headline.sensitivity)} by {evaluation.overlap_rule}. Its "
            f"specificity is {percent_range(headline.specificity)} by both."
        )
    photos = subjects(evaluation, headline.photos)
    sensitivity = "sensitivity"
    if evaluation.has_outlines:
        photos += " by presence alone"
    else:
        sensitivity += f" for {evaluation.study.scale.condition}"
        if len(evaluation.study.scale.grades) > 2:
            photos += " by presence"
    return (
        f"{model} is right on {number_right(headline)} of {photos}{unsettled}: "
        f"{sensitivity} {percent_range(headline.sensitivity)}, "
        f"specificity {percent_range(headline.specificity)}."
    )


def right_on_presence(evaluation: ModelEvaluation) -> str:
    """Such as "right on 11 of 12 teeth as to whether there is any caries"."""
    headline = evaluation.headline_by_presence
    return (
        f"right on {number_right(headline)} of {subjects(evaluation, headline.photos)} "
        f"as to whether there is any {evaluation.study.scale.condition}"
    )


def right_by_both_rules(evaluation: ModelEvaluation) -> str:
    """The same, and then the number by overlap, for a headline that is by overlap."""
    return (
        f"{right_on_presence(evaluation)}, and on {number_right(evaluation.headline)} "
        "if its outline must also match the examiners'"
    )


def poorly_outlined_sentence(evaluation: ModelEvaluation) -> str:
    """To follow a count of the errors by overlap; empty if no outline is poor."""
    if not evaluation.poorly_outlined:
        return ""
    teeth = subjects(evaluation, len(evaluation.poorly_outlined))
    return (
        f"That includes {teeth} on which it rightly said that there is "
        f"{evaluation.study.scale.condition}, but its outline did not match the "
        "examiners'."
    )


def number_right(headline: Headline) -> str:
    fewest = round((headline.accuracy.worst.value or 0) * headline.photos)
    most = round((headline.accuracy.best.value or 0) * headline.photos)
    if fewest == most:
        return f"{fewest:,}"
    return f"{fewest:,} to {most:,}"


def overlap_sentences(evaluation: ModelEvaluation) -> list[str]:
    """The overlap figures that are not the headline, each with its number of teeth."""
    sentences = []
    sensitivity = evaluation.by_overlap.metrics.sensitivity
    if evaluation.leading_rule == "presence" and sensitivity.n:
        teeth = affected(evaluation, evaluation.by_presence.metrics.sensitivity.n)
        sentences.append(
            f"By {evaluation.overlap_rule}, sensitivity is {percent(sensitivity)} on "
            f"the {sensitivity.n:,} of {teeth} that have an "
            f"{evaluation.outline_name}."
        )
    if evaluation.clicked:
        teeth = subjects(evaluation, len(evaluation.clicked.cases))
        sentences.append(
            f"Against clicked outlines, which flatter {evaluation.model.title}, "
            f"sensitivity by overlap is {percent(evaluation.clicked.sensitivity)} on "
            f"{teeth}."
        )
    return sentences


def outcomes_sentence(evaluation: ModelEvaluation) -> str:
    """How many positive teeth were found, missed and so on; empty if there is none."""
    counts = evaluation.outcomes[evaluation.classes[1]]
    if not any(counts.values()):
        return ""
    unchecked = f"found with no {evaluation.outline_name} to check the place by"
    wording = {
        "found": "found",
        "poorly_outlined": "found but poorly outlined",
        "found_place_unchecked": unchecked,
        "missed": "missed",
        "no_tooth_found": "with no answer",
    }
    outcomes = [
        f"{counts[outcome]:,} {words}"
        for outcome, words in wording.items()
        if counts[outcome]
    ]
    return f"Of {affected(evaluation, sum(counts.values()))}: {listing(outcomes)}."


def lesions_sentence(evaluation: ModelEvaluation) -> str:
    """Sensitivity by lesion, with the false marks; empty without outlines."""
    figures = evaluation.by_lesion
    if figures is None:
        return ""
    lesions = count(figures.lesions, evaluation.study.scale.finding)
    return (
        f"Its marks touch {percent(figures.sensitivity)} of the {lesions} that are "
        f"outlined, with {figures.false_marks_per_tooth} false marks for each tooth."
    )
