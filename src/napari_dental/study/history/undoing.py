"""The one way to take a correction back, and to make it again."""

from napari_dental.errors import UserError
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import UNSIGNED, Correction, Signature
from napari_dental.study.history.kinds import KINDS
from napari_dental.study.history.log import HistoryEntry
from napari_dental.study.rules.protocol import require_format_2


def correction_in(study: Study, entry: HistoryEntry) -> Correction | None:
    """What an entry records, or None for an undoing, a redoing or an unknown kind."""
    for kind in KINDS:
        if kind.kind == entry.kind:
            return study.history.read(entry, kind)
    return None


def can_undo(study: Study, entry: HistoryEntry) -> bool:
    correction = correction_in(study, entry)
    if correction is None or correction.is_erased or not correction.reversible:
        return False
    return entry.id not in study.history.undone() and correction.still_holds(study)


def last_undoable(study: Study) -> HistoryEntry | None:
    """The latest correction that is still in force and can be taken back."""
    for entry in reversed(study.history.entries()):
        if can_undo(study, entry):
            return entry
    return None


def last_undone(study: Study) -> HistoryEntry | None:
    """The correction that was undone last, and has not been redone."""
    undone = study.history.undone()
    entries = {entry.id: entry for entry in study.history.entries()}
    for entry in reversed(entries.values()):
        if entry.undoes in undone and entry.undoes in entries:
            return entries[entry.undoes]
    return None


def effect_of_undoing(study: Study, entry: HistoryEntry) -> str:
    """What `undo` will do. It raises `UserError` where `undo` would."""
    return _to_undo(study, entry).effect_of_undoing(study)


def effect_of_redoing(study: Study, entry: HistoryEntry) -> str:
    """What `redo` will do. It raises `UserError` where `redo` would."""
    return _to_redo(study, entry).effect_of_redoing(study)


def undo(study: Study, entry: HistoryEntry, signature: Signature = UNSIGNED) -> str:
    """Take a correction back, and say what that did. The history keeps both."""
    correction = _to_undo(study, entry)
    effect = correction.effect_of_undoing(study)
    if correction.undoing_needs_format_2():
        require_format_2(study.folder)
    # Recorded first: a crash in between must not leave a change with no way back.
    study.history.record_undoing(entry, signature)
    correction.undo(study)
    return effect


def redo(study: Study, entry: HistoryEntry, signature: Signature = UNSIGNED) -> str:
    """Make an undone correction again, and say what that did."""
    correction = _to_redo(study, entry)
    effect = correction.effect_of_redoing(study)
    study.history.record_redoing(entry, signature)
    correction.redo(study)
    return effect


def _to_undo(study: Study, entry: HistoryEntry) -> Correction:
    correction = correction_in(study, entry)
    if correction is None or correction.is_erased:
        raise UserError("That line of the history cannot be undone.")
    if entry.id in study.history.undone():
        raise UserError("That change has been undone already.")
    if not can_undo(study, entry):
        raise UserError(correction.other_way_back)
    return correction


def _to_redo(study: Study, entry: HistoryEntry) -> Correction:
    correction = correction_in(study, entry)
    if correction is None or entry.id not in study.history.undone():
        raise UserError("That change is not undone, so it cannot be made again.")
    return correction
