"""Reading with and without a model's drafts, in sentences, tables and a figure."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from napari_dental.core.estimate import Estimate
from napari_dental.core.result_table import ResultTable, percent
from napari_dental.core.wording import count, listing
from napari_dental.metrics.assisted_effect import (
    EXACT_GRADE,
    AssistedEffect,
    BlindAndAssisted,
    Effects,
)
from napari_dental.metrics.assisted_pairs import NO_REFERENCE, Judged
from napari_dental.metrics.multi_reader import ONE_EXAMINER
from napari_dental.report.drawn import Heading, Note, WindowPart
from napari_dental.report.model_names import model_in_words
from napari_dental.report.parts import Part, Plot

HEADING = "With and without AI"
MEAN = "Mean"
TITLES = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    EXACT_GRADE: "Exact grade",
}


def assisted_verdict(effect: AssistedEffect) -> str:
    """In plain words, the changes that the intervals bear out."""
    drafts = _drafts_of(effect)
    if not effect.by_examiner:
        return f"No reading with {drafts} can be compared with a blind one yet."
    if len(effect.by_examiner) == 1:
        return (
            f"One examiner is too few to say whether {drafts} help examiners: these "
            f"figures hold for {listing(effect.by_examiner)} alone."
        )
    wordings = {
        "sensitivity": ("missed fewer cases", "missed more cases"),
        "specificity": ("gave fewer false alarms", "gave more false alarms"),
        "accuracy": ("were right more often", "were right less often"),
        EXACT_GRADE: ("graded better", "graded worse"),
        "seconds": ("were slower", "were quicker"),
    }
    figures = effect.mean.shares | {"seconds": effect.mean.seconds}
    findings = []
    for name, figure in figures.items():
        if_higher, if_lower = wordings[name]
        if figure.difference.low is not None and figure.difference.low > 0:
            findings.append(if_higher)
        if figure.difference.high is not None and figure.difference.high < 0:
            findings.append(if_lower)
    if not findings:
        return f"These examiners and photos do not show whether {drafts} help."
    return f"With {drafts}, examiners {listing(findings)}."


def _drafts_of(effect: AssistedEffect) -> str:
    return f"{model_in_words(effect.model)}'s drafts"


def assisted_summary(effect: AssistedEffect) -> str:
    """The mean effect on accuracy and on time, and how often the drafts swayed."""
    if not effect.by_examiner:
        return ""
    examiners = count(len(effect.by_examiner), "examiner")
    photos = count(effect.photos, "photo")
    sentences = [f"In round {effect.round}, {examiners} read {photos} again."]
    accuracy = effect.mean.shares["accuracy"]
    if accuracy.difference.value is not None:
        sway = effect.mean.sway["presence"]
        sentences += [
            f"Accuracy for {effect.scale.condition} went from "
            f"{percent(accuracy.blind)} to {percent(accuracy.assisted)}: "
            f"{percent(accuracy.difference)} percentage points.",
            "Following a draft made "
            f"{count(_times(sway.into_error), 'right answer')} wrong, and "
            f"{count(_times(sway.out_of_error), 'wrong answer')} right.",
        ]
    seconds = effect.mean.seconds
    if seconds.difference.value is not None:
        sentences.append(
            f"The median time for a photo went from {seconds.blind:.1f} to "
            f"{seconds.assisted:.1f} seconds."
        )
    return " ".join(sentences)


def assisted_headline(effect: AssistedEffect) -> str:
    return f"{assisted_verdict(effect)} {assisted_summary(effect)}".strip()


def assisted_notes(effect: AssistedEffect) -> list[str]:
    notes = list(effect.problems)
    for why, readings in effect.left_out.items():
        left_out = "Not scored" if why == NO_REFERENCE else "Left out"
        notes.append(f"{left_out}: {count(readings, 'assisted reading')} {why}.")
    if effect.mean.shares["accuracy"].difference.value is None:
        if NO_REFERENCE in effect.left_out:
            notes.append(
                "To score them, have more examiners read round 1, or import an "
                "outside reference."
            )
        return notes
    if effect.outside_references:
        pairs = count(effect.outside_references, "pair")
        notes.append(f"Judged by an outside reference: {pairs} of readings.")
    if effect.outside_references < _scored_pairs(effect):
        notes.append(
            "Without an outside reference, both of an examiner's answers are judged "
            "by the other examiners' blind ones. A draft that is right where those are "
            "wrong then counts as an error."
        )
    if any(each.difference.why == ONE_EXAMINER for each in effect.mean.shares.values()):
        notes.append(f"A mean has no interval where {ONE_EXAMINER}.")
    else:
        notes.append(
            "The mean's interval allows for other examiners as well as other patients, "
            "so it is wide where examiners are few. If it includes 0, the change may "
            "be luck."
        )
    notes.append(
        "The assisted round came second, so practice and memory are part of any change."
    )
    return notes


def assisted_tables(effect: AssistedEffect) -> list[ResultTable]:
    """Those that have a figure in them."""
    tables = []
    if effect.mean.shares["accuracy"].difference.value is not None:
        tables += [_shares_table(effect, measure) for measure in effect.mean.shares]
        tables += [_sway_table(effect, by) for by in effect.mean.sway]
    if effect.mean.seconds.difference.value is not None:
        tables.append(_seconds_table(effect))
    return tables


def assisted_parts(effects: Sequence[AssistedEffect]) -> Iterator[Part]:
    """The report's section."""
    for effect in effects:
        yield assisted_headline(effect)
        yield from _plots(effect)
        yield from assisted_tables(effect)
        yield " ".join(assisted_notes(effect))


def assisted_page(effects: Sequence[AssistedEffect]) -> Iterator[WindowPart]:
    """The window's page, with the latest round first."""
    for effect in reversed(effects):
        verdict = assisted_verdict(effect)
        yield verdict if effect is effects[-1] else Heading(verdict)
        yield assisted_summary(effect)
        yield from _plots(effect)
        yield Note(" ".join(assisted_notes(effect)))
        yield from assisted_tables(effect)


def assisted_as_json(effect: AssistedEffect) -> dict[str, Any]:
    words = {"summary": assisted_headline(effect), "notes": assisted_notes(effect)}
    return effect.as_json() | words


def _plots(effect: AssistedEffect) -> Iterator[Plot]:
    # Only here, as the command needs no matplotlib.
    from napari_dental.report.forest_chart import forest_chart

    rows = _rows(effect, MEAN)
    differences = {
        TITLES[measure]: [each.shares[measure].difference for _, each in rows]
        for measure, mean in effect.mean.shares.items()
        if mean.difference.value is not None
    }
    if differences:
        caption = (
            f"The change with {_drafts_of(effect)}, with its 95% interval. "
            "To the right of the line, the examiner did better with them."
        )
        names = [name for name, _ in rows]
        draw = partial(forest_chart, names, differences, "Assisted minus blind")
        yield Plot("assisted", caption, draw)


def _rows(effect: AssistedEffect, last: str) -> list[tuple[str, Effects]]:
    """Each examiner's figures and, if there are several, those of all."""
    rows = list(effect.by_examiner.items())
    return [*rows, (last, effect.mean)] if len(rows) > 1 else rows


def _title(effect: AssistedEffect, subject: str) -> str:
    return f"Round {effect.round}: {subject}"


def _row(name: str, figure: BlindAndAssisted) -> list[object]:
    return [name, figure.difference.n, *figure]


def _shares_table(effect: AssistedEffect, measure: str) -> ResultTable:
    rows = [_row(name, each.shares[measure]) for name, each in _rows(effect, MEAN)]
    header = ["Examiner", "Photos", "Blind", "Assisted", "Change in points"]
    return ResultTable(_title(effect, TITLES[measure].lower()), header, rows)


def _seconds_table(effect: AssistedEffect) -> ResultTable:
    rows = [_row(name, each.seconds) for name, each in _rows(effect, MEAN)]
    header = ["Examiner", "Photos", "Blind", "Assisted", "Change in seconds"]
    return ResultTable(_title(effect, "median seconds"), header, rows, percent=False)


def _sway_table(effect: AssistedEffect, by: Judged) -> ResultTable:
    rows = []
    for name, each in _rows(effect, "All"):
        row: list[object] = [name]
        for share in each.sway[by]:
            row += [f"{_times(share):,} of {share.n:,}", share]
        rows.append(row)
    header = [
        "Examiner",
        "Talked into an error",
        "Wrong drafts followed",
        "Talked out of an error",
        "Right drafts followed",
    ]
    return ResultTable(_title(effect, f"swayed, by {by}"), header, rows)


def _times(share: Estimate) -> int:
    return round((share.value or 0) * share.n)


def _scored_pairs(effect: AssistedEffect) -> int:
    return sum(each.shares["accuracy"].blind.n for each in effect.by_examiner.values())
