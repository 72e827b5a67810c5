"""Commands that change a study's rules and rounds say so, and can be undone."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from napari_dental.cli.output import AsJson, StudyFolder, answer, say
from napari_dental.errors import UserError

if TYPE_CHECKING:
    from napari_dental.study import Study

app = typer.Typer()


@app.command()
def undo(folder: StudyFolder, as_json: AsJson = False) -> None:
    """Take back the last change of the rules or rounds."""
    from napari_dental.study import Study
    from napari_dental.study.rules import undoing

    study = Study(folder)
    last = undoing.last_change(study)
    if last is None:
        raise UserError(f"{folder} has no change of its rules or rounds to undo.")
    change = undoing.opposite(last)
    effect = undoing.effect(study, change)
    study.carry_out(change)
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
    from napari_dental.study.rules.undoing import summary

    change = study.amend(**settings)
    if change:
        say(f"The study's rules are changed for everybody. {summary(change)}")
        say(how_to_undo(study))


def how_to_undo(study: "Study") -> str:
    return f'To undo that: napari-dental undo "{study.folder}"'
