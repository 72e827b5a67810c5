"""Commands that change a study's rules and rounds say so, and can be undone."""

from typing import TYPE_CHECKING, Any

from napari_dental.cli.output import say

if TYPE_CHECKING:
    from napari_dental.study import Study


def amend(study: "Study", **settings: Any) -> None:
    """Change the protocol as a command's options ask, and say how to undo that."""
    from napari_dental.study.rule_wording import differences

    change = study.amend(**settings)
    if change:
        changed = " ".join(differences(change.before, change.after))
        say(f"The study's rules are changed for everybody. {changed}")
        say(how_to_undo(study))


def how_to_undo(study: "Study") -> str:
    return f'To undo that: napari-dental undo "{study.folder}"'
