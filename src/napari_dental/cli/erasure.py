"""The command that erases a patient."""

from collections.abc import Iterable
from typing import Annotated

import typer

from napari_dental.cli.output import AsJson, StudyFolder, answer
from napari_dental.cli.signing import By

app = typer.Typer()


@app.command()
def erase(
    folder: StudyFolder,
    patient: Annotated[str, typer.Option(metavar="ID", help="The patient's id.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="Erase for good. Without it, only say what.")
    ] = False,
    by: By = "",
    as_json: AsJson = False,
) -> None:
    """Destroy everything of one patient. This cannot be undone."""
    from napari_dental.study import Study
    from napari_dental.study.erasure import erasing
    from napari_dental.study.erasure.planning import OUT_OF_REACH, plan_erasure

    study = Study(folder)
    plan = plan_erasure(study, patient)
    if yes:
        erasing.erase(study, plan.marker, by)
        opening = "Gone for good:"
        closing = plan.outcome()
    else:
        opening = f"Erasing {plan.subject} would destroy, for good:"
        closing = "Nothing was erased. To erase, add --yes."
    data = {
        "erased": yes,
        "photos": plan.marker.photo_count,
        "readings": plan.readings,
        "decisions": plan.decisions,
        "tags": plan.tags,
        "models": plan.models,
        "back_to_shipped_model": plan.loses_model_in_use,
        "stays": plan.stays,
        "out_of_reach": OUT_OF_REACH,
    }
    answer(
        as_json,
        data,
        _section(opening, plan.what_goes()),
        _section("These stay, so check them:", plan.stays),
        _section("Erasing cannot reach:", OUT_OF_REACH),
        closing,
    )


def _section(title: str, items: Iterable[str]) -> str:
    lines = [f"  - {item}" for item in items]
    return "\n".join([title, *lines]) if lines else ""
