"""An evaluation in sentences, as the commands, the dock and the report give it."""

from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.core.result_table import percent
from napari_dental.core.wording import count, listing
from napari_dental.metrics.headline import Headline, Range
from napari_dental.report.evaluation import StudyEvaluation

TWO_BY_TWO_CAPTION = (
    "By overlap, a carious tooth is counted negative if its lesion was missed or "
    "poorly outlined. By presence, the lesion's place does not matter. Where no tooth "
    "was found, the answer counts as wrong."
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


def detection_summary(evaluation: StudyEvaluation) -> str:
    """The headline of a caries or a smile study, with what must stand beside it."""
    sentences = [headline_sentence(evaluation)]
    if isinstance(evaluation, DetectorEvaluation):
        sentences += overlap_sentences(evaluation)
    return " ".join(sentences)


def headline_sentence(evaluation: StudyEvaluation) -> str:
    """How often the model is right, with its sensitivity and specificity."""
    headline = evaluation.headline
    if isinstance(evaluation, DetectorEvaluation):
        model = "The detector"
        if evaluation.description.kind == "custom":
            model += f" “{evaluation.description.name}”"
        rule = evaluation.overlap_rule if headline.by == "overlap" else "presence alone"
        photos = f"{count(headline.photos, 'tooth', 'teeth')} by {rule}"
        sensitivity = "sensitivity"
    else:
        model = "The CNN"
        photos = count(headline.photos, "real smile")
        sensitivity = "sensitivity for gummy"
    if headline.disputed:
        disputed = count(headline.disputed, "disputed photo")
        photos += f", depending on how the panel settles {disputed}"
    return (
        f"{model} is right on {number_right(headline)} of {photos}: "
        f"{sensitivity} {percent_range(headline.sensitivity)}, "
        f"specificity {percent_range(headline.specificity)}."
    )


def number_right(headline: Headline) -> str:
    fewest = round((headline.accuracy.worst.value or 0) * headline.photos)
    most = round((headline.accuracy.best.value or 0) * headline.photos)
    if fewest == most:
        return f"{fewest:,}"
    return f"{fewest:,} to {most:,}"


def overlap_sentences(evaluation: DetectorEvaluation) -> list[str]:
    """The overlap figures that are not the headline, each with its number of teeth."""
    sentences = []
    sensitivity = evaluation.by_overlap.metrics.sensitivity
    if evaluation.leading_rule == "presence" and sensitivity.n:
        all_carious = evaluation.by_presence.metrics.sensitivity.n
        teeth = count(all_carious, "carious tooth", "carious teeth")
        sentences.append(
            f"By {evaluation.overlap_rule}, sensitivity is {percent(sensitivity)} on "
            f"the {sensitivity.n:,} of {teeth} that have an "
            f"{evaluation.outline_name}."
        )
    if evaluation.clicked:
        teeth = count(len(evaluation.clicked.cases), "tooth", "teeth")
        sentences.append(
            "Against clicked outlines, which flatter the detector, sensitivity by "
            f"overlap is {percent(evaluation.clicked.sensitivity)} on {teeth}."
        )
    return sentences


def outcomes_sentence(evaluation: DetectorEvaluation) -> str:
    """How many carious teeth were found, missed and so on; empty if there is none."""
    counts = evaluation.outcomes["caries"]
    if not any(counts.values()):
        return ""
    unchecked = f"found with no {evaluation.outline_name} to check the place by"
    wording = {
        "found": "found",
        "poorly_outlined": "found but poorly outlined",
        "found_place_unchecked": unchecked,
        "missed": "missed",
        "no_tooth_found": "with no tooth found",
    }
    outcomes = [
        f"{counts[outcome]:,} {words}"
        for outcome, words in wording.items()
        if counts[outcome]
    ]
    teeth = count(sum(counts.values()), "carious tooth", "carious teeth")
    return f"Of {teeth}: {listing(outcomes)}."
