"""What Methods says of when the non-inferiority margin was set."""

from napari_dental.study import Study
from napari_dental.study.history.log import HistoryEntry
from napari_dental.study.rules.change_log import Change

SETTING = "non_inferiority_margin"


def when_set(study: Study) -> list[str]:
    """One sentence, or none if the study has no margin."""
    margin = study.protocol.non_inferiority_margin
    if margin is None:
        return []
    name = f"non-inferiority margin of {100 * margin:g} percentage points"
    entry = _entry_that_set(study, margin)
    if entry is None:
        return [f"The study's history does not record when the {name} was set."]
    order = "after" if entry.after_reading_began else "before"
    return [
        f"The {name} was set on {entry.when.astimezone():%d %b %Y}, {order} the first "
        "reading was saved."
    ]


def _entry_that_set(study: Study, margin: float) -> HistoryEntry | None:
    """The last that touched the margin, unless the margin was edited by hand since.

    An undoing or a redoing sets it anew.
    """
    changes = {}
    last_entry = None
    last_margin = None
    for entry in study.history.entries():
        if entry.kind == Change.kind:
            changes[entry.id] = study.history.read(entry, Change)
        change = changes.get(entry.undoes or entry.redoes or entry.id)
        if change and SETTING in change.after:
            settings = change.before if entry.undoes else change.after
            last_entry = entry
            last_margin = settings.get(SETTING)
    return last_entry if last_margin == margin else None
