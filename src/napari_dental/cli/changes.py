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
    folder: StudyFolder,
    code: Annotated[
        str,
        typer.Argument(
            metavar="[CODE]",
            help="Which change, as 'history' lists it. By default, the last.",
            show_default=False,
        ),
    ] = "",
    redo: Annotated[
        bool, typer.Option("--redo", help="Make an undone change again.")
    ] = False,
    why: Why = "",
    by: By = "",
    as_json: AsJson = False,
) -> None:
    """Take back the last change or correction, or an earlier one."""
    from napari_dental.study import Study
    from napari_dental.study.history import Signature, timeline, undoing
    from napari_dental.study.rules.change_log import Change

    study = Study(folder)
    if code:
        entry = timeline.entry_with_code(study, code)
    else:
        last = undoing.last_undone(study) if redo else undoing.last_undoable(study)
        if last is None:
            raise UserError(f"{folder} has no change to {'redo' if redo else 'undo'}.")
        entry = last
    correction = undoing.correction_in(study, entry)
    change = correction if isinstance(correction, Change) else Change()
    signature = Signature(who=by, why=why)
    if redo:
        outcome = f"Redone. {undoing.redo(study, entry, signature)}"
    else:
        change = change.opposite(study)
        outcome = f"Undone. {undoing.undo(study, entry, signature)}"
    data = {
        "settings": change.after,
        "round_withdrawn": change.round_withdrawn,
        "round_restored": change.round_added,
    }
    answer(as_json, data, outcome)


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
    why: Why = "",
    by: By = "",
    as_json: AsJson = False,
) -> None:
    """Withdraw or restore a round, or resolve a conflict over its number."""
    from napari_dental.study import Study
    from napari_dental.study.history import Signature
    from napari_dental.study.rounds import planning
    from napari_dental.study.rounds.separating import separate_rounds

    if [withdraw, restore, separate].count(True) != 1:
        raise UserError("Give one of --withdraw, --restore and --separate.")
    study = Study(folder)
    signature = Signature(who=by, why=why)
    if separate:
        done = separate_rounds(study, number).summary()
    elif withdraw:
        done = planning.effect_of_withdrawing(study, number)
        planning.withdraw_round(study, number, signature)
    else:
        done = planning.effect_of_restoring(study, number)
        planning.restore_round(study, number, signature)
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
