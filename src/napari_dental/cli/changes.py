"""Commands that change a study's rules and rounds say so, and can be undone."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from napari_dental.cli.output import AsJson, StudyFolder, answer, say
from napari_dental.cli.signing import By, Why
from napari_dental.errors import UserError

if TYPE_CHECKING:
    from napari_dental.study import Study

app = typer.Typer()


@app.command()
def undo(
    folder: StudyFolder, why: Why = "", by: By = "", as_json: AsJson = False
) -> None:
    """Take back the last change or correction."""
    from napari_dental.study import Study
    from napari_dental.study.history import Signature, undoing
    from napari_dental.study.rules.change_log import Change

    study = Study(folder)
    entry = undoing.last_undoable(study)
    if entry is None:
        raise UserError(f"{folder} has no change to undo.")
    correction = undoing.correction_in(study, entry)
    change = correction.opposite(study) if isinstance(correction, Change) else Change()
    effect = undoing.undo(study, entry, Signature(who=by, why=why))
    data = {
        "settings": change.after,
        "round_withdrawn": change.round_withdrawn,
        "round_restored": change.round_added,
    }
    answer(as_json, data, f"Undone. {effect}")


@app.command("round")
def manage_round(
    folder: StudyFolder,
    number: Annotated[int, typer.Argument(metavar="N", help="The round's number.")],
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Stop it counting; keep its readings.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Let a withdrawn round count again.")
    ] = False,
    separate: Annotated[
        bool, typer.Option("--separate", help="Part two rounds that share a number.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Withdraw or restore a round, or resolve a conflict over its number."""
    from napari_dental.study import Study
    from napari_dental.study.rounds import planning
    from napari_dental.study.rounds.separating import separate_rounds

    if [withdraw, restore, separate].count(True) != 1:
        raise UserError("Give one of --withdraw, --restore and --separate.")
    study = Study(folder)
    if separate:
        done = separate_rounds(study, number).summary()
    elif withdraw:
        done = planning.effect_of_withdrawing(study, number)
        planning.withdraw_round(study, number)
    else:
        done = planning.effect_of_restoring(study, number)
        planning.restore_round(study, number)
    kinds = {counted: plan.kind for counted, plan in study.rounds().items()}
    answer(as_json, {"rounds": kinds}, done)
    if not separate:
        say(how_to_undo(study))


def amend(study: "Study", **settings: Any) -> None:
    """Change the protocol as a command's options ask, and say how to undo that."""
    change = study.amend(**settings)
    if change:
        say(f"The study's rules are changed for everybody. {change.summary()}")
        say(how_to_undo(study))


def how_to_undo(study: "Study") -> str:
    return f'To undo that: napari-dental undo "{study.folder}"'
