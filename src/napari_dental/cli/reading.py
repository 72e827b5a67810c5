"""Commands that organise the reading: progress, examiners, rounds and packs."""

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
from napari_dental.cli.signing import By, Why
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError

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
    from napari_dental.study.readings.roster import RETIRED

    study = Study(folder)
    with progress_bar() as progress:
        reading_progress = overview(study, progress)
    problems = [*study.problems(), *reading_progress.problems()]
    data = {
        "photos": len(reading_progress.cases),
        "set_aside": reading_progress.set_aside,
        "rounds": reading_progress.rounds,
        "roster": study.roster.names(),
        "purpose": study.protocol.purpose,
        "problems": problems,
    }
    photos = f"{count(len(reading_progress.cases), 'photo')}."
    grid = table(["examiner", "round", *COLUMNS], reading_progress.rows())
    rounds = [stored.line() for stored in study.round_files.all()]
    retired = [
        f"{name} is {standing}."
        for name, standing in study.roster.standings().items()
        if standing in RETIRED
    ]
    answer(as_json, data, photos, grid, *retired, *rounds, *problems)


@app.command()
def examiner(
    folder: StudyFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The examiner's name.")],
    add: Annotated[
        bool,
        typer.Option("--add", help="Put them on the roster, or back on it if retired."),
    ] = False,
    rename: Annotated[
        str | None, typer.Option(metavar="NEW", help="Give them another name.")
    ] = None,
    merge_into: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="Their readings are this examiner's."),
    ] = None,
    hand_to: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="This examiner has read under their name."),
    ] = None,
    last: Annotated[
        int | None,
        typer.Option(min=1, help="With --hand-to: how many of the latest readings."),
    ] = None,
    retire: Annotated[
        bool,
        typer.Option("--retire", help="Take them, and their readings, out of results."),
    ] = False,
    keep_readings: Annotated[
        bool,
        typer.Option("--keep-readings", help="With --retire: their readings count."),
    ] = False,
    why: Why = "",
    by: By = "",
    as_json: AsJson = False,
) -> None:
    """Add, rename, merge or retire an examiner, or hand readings over."""
    from napari_dental.study import Study
    from napari_dental.study.history import Signature
    from napari_dental.study.readings.handover import latest_readings, plan_handover

    names_given = [each is not None for each in (rename, merge_into, hand_to)]
    actions = [add, *names_given, retire]
    if actions.count(True) != 1:
        raise UserError(
            "Give one of --add, --rename, --merge-into, --hand-to and --retire."
        )
    if (hand_to is None) != (last is None):
        raise UserError("Give --hand-to and --last together.")
    if keep_readings and not retire:
        raise UserError("Give --keep-readings only with --retire.")

    study = Study(folder)
    if rename is not None:
        plan = study.roster.plan_rename(name, rename)
    elif merge_into is not None:
        plan = study.roster.plan_merge(name, merge_into)
    elif hand_to is not None:
        plan = plan_handover(study, name, hand_to, latest_readings(study, name)[:last])
    elif retire:
        plan = study.roster.plan_retirement(name, readings_count=keep_readings)
    else:
        plan = study.roster.plan_addition(name)
    plan.carry_out(Signature(who=by, why=why))

    data = {"roster": study.roster.names(), "standings": study.roster.standings()}
    answer(as_json, data, plan.effect)
    if plan.similar_names:
        say(
            f"The study also has {listing(plan.similar_names)}. If that is the same "
            "person, merge the two with --merge-into."
        )
    say(how_to_undo(study))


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
def assisted(
    folder: StudyFolder,
    model: Annotated[
        str | None,
        typer.Option(
            help="Whose answers are the drafts. By default the first model's."
        ),
    ] = None,
    percent: Annotated[
        int, typer.Option(min=1, max=100, help="How many of the study's photos.")
    ] = 100,
    as_json: AsJson = False,
) -> None:
    """Add a round that shows a model's answer as a draft."""
    from napari_dental.metrics.drafting import choose_assisted_round
    from napari_dental.report.study_models import model_named
    from napari_dental.study import Study
    from napari_dental.study.rounds.drafts import store_drafts

    study = Study(folder)
    with progress_bar() as progress:
        plan, drafts = choose_assisted_round(
            model_named(study, model), percent / 100, progress
        )
    store_drafts(study, plan, drafts)
    _add_round(study, plan, as_json)


@app.command()
def assistance(
    folder: StudyFolder,
    round: Annotated[
        int | None,
        typer.Option(help="An assisted round. By default the latest that was read."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare the examiners with a model's drafts and without them."""
    from napari_dental.cli.evaluation import titled_table
    from napari_dental.metrics.assisted_effect import assisted_effect
    from napari_dental.report import assisted_section
    from napari_dental.study import Study
    from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE

    study = Study(folder)
    with progress_bar() as progress:
        effect = assisted_effect(study, round, progress)
    lines = [SYNTHETIC_NOTICE] if study.protocol.synthetic else []
    lines.append(assisted_section.assisted_headline(effect))
    lines += map(titled_table, assisted_section.assisted_tables(effect))
    lines += assisted_section.assisted_notes(effect)
    answer(as_json, assisted_section.assisted_as_json(effect), *lines)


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
