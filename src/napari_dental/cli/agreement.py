"""The commands for agreement, the consensus and the panel's decisions."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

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
    examiners: Examiners = None,
    entries: Entries = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write every table to this .xlsx file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far the examiners agree, on grades and on outlines."""
    from napari_dental.agreement.analysis import analyse
    from napari_dental.agreement.spreadsheets import agreement_sheets, analyse_table
    from napari_dental.study import Study

    if out and out.resolve() == source.resolve():
        raise UserError(
            f"{out} is the table of grades itself; give --out another name."
        )
    if source.is_dir():
        study = Study(source)
        if entries or examiners or scale not in (None, study.scale.name):
            raise UserError(
                f"{source} is on the {study.scale.name} scale; "
                "--scale, --examiners and --map are for tables."
            )
        with progress_bar() as progress:
            found = analyse(study, progress)
    else:
        found = analyse_table(
            source, scale, mapping_in(entries), examiners=names_in(examiners)
        )
    if out:
        from napari_dental.formats.tables import write_tables

        write_tables(out, agreement_sheets(found))
    tables = (
        []
        if as_json
        else [
            f"\n{title}\n{table(each.header, each.rows).rstrip()}"
            for title, each in found.tables().items()
        ]
    )
    answer(as_json, found.as_json(), *found.summary(), *tables)


@app.command()
def consensus(
    folder: StudyFolder,
    method: Annotated[
        Literal["majority", "staple"] | None,
        typer.Option(help="Becomes the study's rule for outlines."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the consensus, and list the photos that wait for the panel."""
    from napari_dental.agreement.cases import load_cases
    from napari_dental.agreement.panel import queue, standing, tally
    from napari_dental.cli.changes import amend
    from napari_dental.study import Study
    from napari_dental.study.protocol import SYNTHETIC

    study = Study(folder)
    if method:
        amend(study, consensus=method)
    with progress_bar() as progress:
        cases = load_cases(study, progress)
    classes: dict[int | None, str] = dict(enumerate(study.scale.merged.names))
    waiting = [
        (
            case.photo.name,
            why,
            {who: study.scale.names[r.grade or 0] for who, r in case.readings.items()},
        )
        for case, why, _ in queue(cases.all)
    ]
    data = {
        "method": study.protocol.consensus,
        "quorum": cases.quorum,
        "counts": Counter(map(standing, cases.all)),
        "disputed": [
            {"photo": photo, "why": why, "grades": grades}
            for photo, why, grades in waiting
        ],
        "photos": [
            {
                "photo": each.photo.name,
                "state": standing(each),
                "consensus": classes.get(each.consensus.grade),
            }
            for each in cases.all
        ],
        "problems": cases.problems,
    }
    rows = [
        [photo, why, *(grades.get(who, "") for who in cases.examiners)]
        for photo, why, grades in waiting
    ]
    listed = table(["Photo", "For the panel", *cases.examiners], rows) if rows else ""
    answer(
        as_json,
        data,
        SYNTHETIC * study.protocol.synthetic,
        tally(cases),
        *cases.problems,
        listed,
    )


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
    from napari_dental.agreement.outside_reference import enter_reference
    from napari_dental.study import Study

    with progress_bar() as progress:
        entered = enter_reference(
            Study(folder),
            grades,
            by,
            why,
            progress,
            mapping=mapping_in(entries),
            column=column,
            numbers=scale,
            withdraw=withdraw,
        )
    answer(as_json, entered._asdict(), entered.summary())
