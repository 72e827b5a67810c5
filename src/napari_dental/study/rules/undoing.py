"""Taking back the last change to a study's rules or rounds."""

from napari_dental.study.folder import Study
from napari_dental.study.rounds.planning import (
    effect_of_restoring,
    effect_of_withdrawing,
)
from napari_dental.study.rules.change_log import Change
from napari_dental.study.rules.protocol import read_protocol
from napari_dental.study.rules.wording import consequences, differences


def last_change(study: Study) -> Change | None:
    """The latest change that is still in force, cut down to the part that is."""
    changes = study.changes.all()
    undone = {change.undoes for change in changes}
    for change in reversed(changes):
        if change.undoes or change.id in undone:
            continue
        in_force = _part_in_force(study, change)
        if in_force:
            return in_force
    return None


def opposite(change: Change) -> Change:
    """The change that takes `change` back, for `Study.carry_out`."""
    return Change(
        before=change.after,
        after=change.before,
        round_added=change.round_withdrawn,
        round_withdrawn=change.round_added,
        undoes=change.id,
    )


def summary(change: Change) -> str:
    """What a change did, in few words."""
    if change.round_added:
        return f"Round {change.round_added} was added."
    if change.round_withdrawn:
        return f"Round {change.round_withdrawn} was withdrawn."
    return " ".join(differences(change.before, change.after))


def effect(study: Study, change: Change) -> str:
    """What a change that is yet to be made does to the study."""
    if change.round_added:
        return effect_of_restoring(study, change.round_added)
    if change.round_withdrawn:
        return effect_of_withdrawing(study, change.round_withdrawn)
    return " ".join([summary(change), *consequences(change.after)])


def _part_in_force(study: Study, change: Change) -> Change | None:
    """What still holds of a change, if anything does.

    A setting may since have been edited by hand, or lost to a conflicted copy.
    """
    rounds = study.round_files.all()
    if change.round_added:
        counting = {stored.number for stored in rounds if not stored.withdrawn}
        return change if change.round_added in counting else None
    if change.round_withdrawn:
        withdrawn = {stored.number for stored in rounds if stored.withdrawn}
        return change if change.round_withdrawn in withdrawn else None
    settings = dict(read_protocol(study.folder))
    after = {
        name: value
        for name, value in change.after.items()
        if name in settings and settings[name] == value
    }
    before = {name: change.before[name] for name in after}
    return change.with_changes(before=before, after=after) if after else None
