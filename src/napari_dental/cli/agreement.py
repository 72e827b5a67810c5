"""The commands for agreement, the consensus and the panel's decisions."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from napari_dental.cli.output import AsJson, StudyFolder, answer, progress_bar, table
from napari_dental.cli.table_options import (
    Entries,
    Examiners,
    TableScale,
    mapping_in,
    names_in,
)
from napari_dental.errors import UserError

if TYPE_CHECKING:
    from napari_dental.agreement.cases import Cases
    from napari_dental.agreement.panel import GradeDisputes

app = typer.Typer()


@app.command()
def agreement(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="STUDY|TABLE",
            help="A study, or a table with a photo column and one for each examiner.",
        ),
    ],
    scale: TableScale = None,
    grouping: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Give the figures on this grouping's classes."
        ),
    ] = None,
    examiners: Examiners = None,
    entries: Entries = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write every table to this .xlsx file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far the examiners agree, on grades, outlines and measurements."""
    from napari_dental.agreement.saved_analysis import saved_analysis
    from napari_dental.scales.scale_file import find_scale
    from napari_dental.study import Study

    if out and out.resolve() == source.resolve():
        raise UserError(
            f"{out} is the table of grades itself; give --out another name."
        )
    if source.is_dir():
        study = Study(source)
        names_another_scale = scale and find_scale(scale).names != study.scale.names
        if entries or examiners or names_another_scale:
            raise UserError(
                f"{source} is on the {study.scale.name} scale; --scale, --examiners "
                "and --map are for tables, and --grouping merges a study's grades."
            )
        with progress_bar() as progress:
            result = saved_analysis(study, progress, grouping=grouping)
    else:
        from napari_dental.agreement.spreadsheets import analyse_table

        result = analyse_table(
            source,
            scale,
            mapping_in(entries),
            examiners=names_in(examiners),
            grouping=grouping,
        )
    if out:
        from napari_dental.agreement.spreadsheets import agreement_sheets
        from napari_dental.formats.tables import write_tables

        write_tables(out, agreement_sheets(result))
    lines = result.summary()
    if not as_json:  # laying tables out takes time
        for title, figures in result.tables().items():
            grid = table(figures.header, figures.text())
            lines.append(f"\n{title}\n{grid.rstrip()}")
    answer(as_json, result.as_json(), *lines)


@app.command()
def consensus(
    folder: StudyFolder,
    method: Annotated[
        Literal["majority", "staple"] | None,
        typer.Option(help="Becomes the study's rule for outlines."),
    ] = None,
    grades: Annotated[
        Literal["unsettled", "any"] | None,
        typer.Option(
            help="Also list photos with no majority for one grade, or with any "
            "difference in grade."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the consensus, and list the photos that wait for the panel."""
    from napari_dental.agreement.cases import load_cases
    from napari_dental.agreement.standings import (
        describe_reference_grades,
        describe_standings,
    )
    from napari_dental.cli.changes import amend
    from napari_dental.study import Study
    from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE

    study = Study(folder)
    if method:
        amend(study, consensus=method)
    with progress_bar() as progress:
        cases = load_cases(study, progress)
    data = _consensus_as_json(cases, grades)
    lines = [SYNTHETIC_NOTICE] if study.protocol.synthetic else []
    standings = f"{describe_standings(cases)} {describe_reference_grades(cases)}"
    lines += [standings.strip(), *cases.problems]
    if data["disputed"]:
        lines.append(_disputed_table(data["disputed"], cases.examiners))
    answer(as_json, data, *lines)


@app.command()
def decide(
    folder: StudyFolder,
    grades: Annotated[
        Path,
        typer.Argument(
            metavar="TABLE", help="A photo column, and one column of grades."
        ),
    ],
    by: Annotated[str, typer.Option(help="Who is entering them.")],
    why: Annotated[
        str,
        typer.Option(help="Where they come from; by default, the column's heading."),
    ] = "",
    column: Annotated[
        str | None,
        typer.Option(
            metavar="HEADING", help="The column to read, if there are several."
        ),
    ] = None,
    scale: TableScale = None,
    entries: Entries = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Take the table's grades back.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Enter an outside reference, such as histology, as the panel's decisions."""
    from napari_dental.agreement.cases import load_cases
    from napari_dental.agreement.outside_reference import enter_reference
    from napari_dental.agreement.standings import describe_reference_grades
    from napari_dental.study import Study

    study = Study(folder)
    with progress_bar() as progress:
        entered = enter_reference(
            study,
            grades,
            by,
            why,
            progress,
            mapping=mapping_in(entries),
            column=column,
            numbers=scale,
            withdraw=withdraw,
        )
        cases = load_cases(study, progress)
    summary = f"{entered.summary()} {describe_reference_grades(cases)}"
    answer(as_json, entered._asdict(), summary.strip())


def _consensus_as_json(
    cases: "Cases", disputes: "GradeDisputes | None"
) -> dict[str, Any]:
    from napari_dental.agreement.panel import queue, standing
    from napari_dental.agreement.standings import plain_standing

    scale = cases.study.scale
    disputed = []
    for queued in queue(cases.all, grades=disputes):
        grades = {
            examiner: scale.names[reading.grade or 0]
            for examiner, reading in queued.case.readings.items()
        }
        name = queued.case.photo.name
        disputed.append({"photo": name, "why": queued.reason, "grades": grades})
    classes = scale.grouped()
    photos = []
    for case in cases.all:
        reference = case.reference_grade
        photo = {
            "photo": case.photo.name,
            "state": standing(case),
            "standing": plain_standing(case),
            "consensus": classes.name_of(case.consensus.grade),
            "reference": scale.names[reference.grade] if reference else None,
            "reached_by": reference.reached_by if reference else None,
        }
        photos.append(photo)
    ways = [photo["reached_by"] for photo in photos if photo["reached_by"]]
    return {
        "method": cases.study.protocol.consensus,
        "quorum": cases.quorum,
        "counts": Counter(photo["state"] for photo in photos),
        "reached_by": Counter(ways),
        "disputed": disputed,
        "photos": photos,
        "problems": cases.problems,
    }


def _disputed_table(disputed: list[dict[str, Any]], examiners: list[str]) -> str:
    """The JSON's "disputed" for a terminal, with a column for each examiner."""
    rows = []
    for dispute in disputed:
        grades = [dispute["grades"].get(examiner, "") for examiner in examiners]
        rows.append([dispute["photo"], dispute["why"], *grades])
    return table(["Photo", "For the panel", *examiners], rows)
