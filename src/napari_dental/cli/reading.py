"""Commands that organise the reading: progress, rounds and packs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_dental.cli.changes import how_to_undo
from napari_dental.cli.output import (
    AsJson,
    StudyFolder,
    answer,
    progress_bar,
    say,
    table,
)
from napari_dental.core.wording import count

if TYPE_CHECKING:
    from napari_dental.study import Study
    from napari_dental.study.rounds import Round

app = typer.Typer()
Pack = Annotated[Path, typer.Argument(metavar="PACK", help="A .dentalpack file.")]


@app.command()
def status(folder: StudyFolder, as_json: AsJson = False) -> None:
    """Show who has read what."""
    from napari_dental.study import Study
    from napari_dental.study.overview import COLUMNS, overview

    study = Study(folder)
    with progress_bar() as progress:
        reading_progress = overview(study, progress)
    problems = [*study.problems(), *reading_progress.problems()]
    data = {
        "photos": len(reading_progress.cases),
        "set_aside": reading_progress.set_aside,
        "rounds": reading_progress.rounds,
        "purpose": study.protocol.purpose,
        "problems": problems,
    }
    photos = f"{count(len(reading_progress.cases), 'photo')}."
    grid = table(["examiner", "round", *COLUMNS], reading_progress.rows())
    rounds = [stored.line() for stored in study.round_files.all()]
    answer(as_json, data, photos, grid, *rounds, *problems)


@app.command()
def retest(
    folder: StudyFolder,
    percent: Annotated[
        int, typer.Option(min=1, max=100, help="How many of the photos read so far.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Add a round in which some photos are read again."""
    from napari_dental.study import Study
    from napari_dental.study.rounds.planning import choose_retest

    study = Study(folder)
    _add_round(study, choose_retest(study, percent / 100), as_json)


@app.command()
def calibration(
    folder: StudyFolder,
    benchmark: Annotated[
        str, typer.Option(help="The examiner whose readings are the right answers.")
    ],
    photos: Annotated[
        int, typer.Option(min=1, help="How many photos; they leave the study proper.")
    ] = 20,
    as_json: AsJson = False,
) -> None:
    """Add a round that shows the right answer after each photo."""
    from napari_dental.study import Study
    from napari_dental.study.rounds.planning import choose_calibration

    study = Study(folder)
    _add_round(study, choose_calibration(study, benchmark, photos), as_json)


@app.command()
def pack(
    folder: StudyFolder,
    out: Pack,
    readings_of: Annotated[
        str, typer.Option(help="Pack this examiner's readings instead.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Pack the blinded photos for a colleague with no shared drive."""
    from napari_dental.study import Study
    from napari_dental.study.packs import pack_photos, pack_readings

    study = Study(folder)
    if readings_of:
        contents = "reading"
        packed = pack_readings(study, readings_of, out)
    else:
        contents = "photo"
        with progress_bar() as progress:
            packed = pack_photos(study, out, progress)
    outcome = f"Packed {count(packed, contents)} into {out}."
    answer(as_json, {f"{contents}s": packed}, outcome)


@app.command()
def unpack(pack: Pack, folder: StudyFolder, as_json: AsJson = False) -> None:
    """Make or update a study from a pack of photos."""
    from napari_dental.study.packs import unpack_photos

    with progress_bar() as progress:
        study = unpack_photos(pack, folder, progress)
    photos = len(study.photos.ids())
    answer(
        as_json, {"photos": photos}, f"{folder} has {count(photos, 'photo')} to read."
    )


@app.command()
def collect(folder: StudyFolder, pack: Pack, as_json: AsJson = False) -> None:
    """Bring a pack of readings into the study."""
    from napari_dental.study import Study
    from napari_dental.study.packs import collect_readings

    with progress_bar() as progress:
        collected = collect_readings(Study(folder), pack, progress)
    answer(as_json, dict(collected), collected.summary())


def _add_round(study: "Study", plan: "Round", as_json: bool) -> None:
    from napari_dental.study.rounds.planning import effect_of_adding

    effect = effect_of_adding(study, plan)
    number = study.add_round(plan)
    photos = len(plan.photos)
    answer(
        as_json,
        {"round": number, "photos": photos},
        f"Round {number} has {count(photos, 'photo')}.",
    )
    for line in (effect, how_to_undo(study), *study.problems()):
        say(line)
