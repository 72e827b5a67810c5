"""The history in words: one list of who changed what, when and why."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from napari_dental.core.result_table import ResultTable
from napari_dental.errors import UserError
from napari_dental.study.corrections.kinds import names_of
from napari_dental.study.decisions import DecisionLog, PanelAction
from napari_dental.study.erasure.markers import erasures
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import Correction
from napari_dental.study.history.log import HistoryEntry
from napari_dental.study.history.undoing import correction_in

CODE_LENGTH = 6
HEADINGS = ("When", "Who", "What", "Why")
_PANEL_ACTS = {
    "decided": "The panel decided {photos}.",
    "withdrawn": "Withdrew the decision on {photos}.",
    "referred": "Referred {photos} to the panel.",
}


@dataclass(frozen=True)
class HistoryLine:
    """One thing that was done to a study."""

    when: datetime
    who: str
    what: str
    why: str = ""
    entry: HistoryEntry | None = None
    """The correction's entry, by which it is undone. Other lines have none."""
    undone: bool = False
    photos: Sequence[str] = ()
    """A line for each photo that a correction was about."""
    other_way_back: str = ""
    """What to do instead, wherever it cannot be undone from the history."""

    @property
    def code(self) -> str:
        """What a command calls it by. It is the same on every computer."""
        return self.entry.id[:CODE_LENGTH] if self.entry else ""

    def cells(self) -> list[str]:
        """Its text under each of `HEADINGS`."""
        what = f"{self.what} (Undone since.)" if self.undone else self.what
        return [local_time(self.when), self.who, what, self.why]


def timeline(study: Study) -> list[HistoryLine]:
    """Corrections, the panel's acts and erasures, the oldest first.

    It names photos, but gives nobody's grade.
    """
    lines = [*_correction_lines(study), *_panel_lines(study)]
    for erasure in erasures(study.folder):
        lines.append(
            HistoryLine(
                erasure.when,
                erasure.who,
                erasure.summary(),
                other_way_back="An erasure cannot be undone.",
            )
        )
    return sorted(lines, key=lambda line: line.when)


def history_tables(lines: list[HistoryLine]) -> list[ResultTable]:
    """The history, and then every photo of each of its lines, for a workbook."""
    rows = [[*line.cells(), line.code] for line in lines]
    photo_rows = [
        [line.code, local_time(line.when), line.who, photo]
        for line in lines
        for photo in line.photos
    ]
    return [
        ResultTable("History", (*HEADINGS, "Code"), rows),
        ResultTable("Photos", ("Code", "When", "Who", "Photo"), photo_rows),
    ]


def entry_with_code(study: Study, code: str) -> HistoryEntry:
    """The correction that the history lists under `code`."""
    for entry in study.history.entries():
        if code.lower() in (entry.id, entry.id[:CODE_LENGTH]):
            return entry
    raise UserError(
        f"{study.folder} has no change '{code}'; 'napari-dental history' gives the "
        "code of each."
    )


def local_time(when: datetime) -> str:
    return f"{when.astimezone():%d %b %Y, %H:%M}"


def described_entries(
    study: Study, describe: Callable[[Correction], str | None]
) -> Iterator[tuple[HistoryEntry, str]]:
    """Each entry for which `describe` has words, with its undoings and redoings."""
    descriptions = {}
    for entry in study.history.entries():
        correction = correction_in(study, entry)
        if correction and not correction.is_erased:
            descriptions[entry.id] = describe(correction)
        what = descriptions.get(entry.undoes or entry.redoes or entry.id)
        if what and entry.undoes:
            yield entry, f"Undid: {what}"
        elif what and entry.redoes:
            yield entry, f"Redid: {what}"
        elif what:
            yield entry, what


def _correction_lines(study: Study) -> list[HistoryLine]:
    undone = study.history.undone()
    lines = []
    for entry, what in described_entries(study, lambda each: each.describe(study)):
        line = HistoryLine(entry.when, entry.who, what, entry.why)
        correction = correction_in(study, entry)
        if correction:
            line = replace(
                line,
                entry=entry,
                undone=entry.id in undone,
                photos=correction.describe_each(study),
                other_way_back=correction.other_way_back,
            )
        else:
            way_back = "To reverse this, choose the line of the change itself."
            line = replace(line, other_way_back=way_back)
        lines.append(line)
    return lines


def _panel_lines(study: Study) -> list[HistoryLine]:
    log = DecisionLog(study)
    actions = [action for photo in study.photos.ids() for action in log.of(photo)]
    actions.sort(key=lambda action: action.when)

    def occasion(action: PanelAction) -> object:
        """Equal for the rows of one table of outside references, which are one line."""
        is_from_table = action.is_outside_reference or action.withdraws
        return (action.act, action.who, action.why) if is_from_table else action

    lines = []
    for _, group in groupby(actions, key=occasion):
        together = list(group)
        first = together[0]
        photos = names_of(study, [action.photo for action in together])
        if first.is_outside_reference:
            what = f"Entered an outside reference for {photos}."
        else:
            what = _PANEL_ACTS[first.act].format(photos=photos)
        way_back = "A decision is changed or withdrawn under Agreement."
        lines.append(
            HistoryLine(first.when, first.who, what, first.why, other_way_back=way_back)
        )
    return lines
