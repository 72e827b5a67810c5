"""Photos and annotations, in and out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from napari_dental.cli.output import (
    AsJson,
    Cropped,
    StudyFolder,
    answer,
    progress_bar,
    say,
)
from napari_dental.cli.table_options import (
    Entries,
    Examiners,
    TableScale,
    mapping_in,
    names_in,
)
from napari_dental.core.scale import ScaleName
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.progress import Progress

if TYPE_CHECKING:
    from napari_dental.formats.photo_import import Added
    from napari_dental.study import Study

app = typer.Typer()

PhotoFolder = Annotated[
    Path,
    typer.Argument(metavar="PHOTOS", help="A folder of photos, which is not changed."),
]
PhotoTable = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="XLSX or CSV with a photo column, and any of patient, tooth and origin.",
    ),
]


@app.command()
def new(
    folder: StudyFolder,
    photos: PhotoFolder,
    table: PhotoTable = None,
    scale: Annotated[
        ScaleName | None,
        typer.Option(
            help="What the examiners grade on: icdas, or smile with --cropped."
        ),
    ] = None,
    purpose: Annotated[
        Literal["measure", "label"],
        typer.Option(
            help="measure: blind readings with outlines drawn by hand, to measure "
            "examiners or a model. label: every aid, such as click to outline, to "
            "build a training set quickly."
        ),
    ] = "measure",
    cropped: Cropped = False,
    as_json: AsJson = False,
) -> None:
    """Make a study from a folder of photos."""
    from napari_dental.formats.photo_import import new_study
    from napari_dental.study import Protocol

    with progress_bar() as progress:
        if _for_smiles(scale := scale or ("smile" if cropped else "icdas"), cropped):
            study, added = _add_mouths(folder, photos, table, cropped, progress)
            if purpose != study.protocol.purpose:
                study.amend(purpose=purpose)
        else:
            study, added = new_study(
                folder, photos, table, Protocol(scale=scale, purpose=purpose), progress
            )
    _report(study, added, as_json)


@app.command()
def add(
    folder: StudyFolder,
    photos: PhotoFolder,
    table: PhotoTable = None,
    cropped: Cropped = False,
    as_json: AsJson = False,
) -> None:
    """Add photos to a study."""
    from napari_dental.formats.photo_import import add_photos
    from napari_dental.study import Study

    study = Study(folder)
    with progress_bar() as progress:
        if _for_smiles(study.scale.name, cropped):
            _, added = _add_mouths(study, photos, table, cropped, progress)
        else:
            added = add_photos(study, photos, table, progress)
    _report(study, added, as_json)


def _for_smiles(scale: ScaleName, cropped: bool) -> bool:
    if cropped and scale != "smile":
        raise UserError(
            f"--cropped is for a smile study's mouths, not the {scale} scale; leave one out."
        )
    return scale == "smile"


def _add_mouths(
    study: "Study | Path",
    photos: Path,
    table: Path | None,
    cropped: bool,
    progress: Progress,
) -> "tuple[Study, Added]":
    from napari_dental.smile.intake import add_crops, propose

    return add_crops(
        study,
        photos,
        propose(photos, cropped=cropped, progress=progress),
        table,
        progress,
    )


def _report(study: "Study", added: "Added", as_json: bool) -> None:
    data = {
        "study": study.folder,
        "scale": study.scale.name,
        "added": len(added.photos),
        "photos": [{"photo": photo.name, "id": photo.id} for photo in added.photos],
        "duplicates": added.duplicates,
        "near_copies": [{"file": file, "of": name} for file, name in added.near_copies],
        "repaired": added.repaired,
        "unreadable": added.unreadable,
        "rows_skipped": len(added.absent),
        "photos_without_a_row": added.unlisted,
        "remarks": added.remarks,
    }
    answer(as_json, data, *added.lines(), failures=added.unreadable)


@app.command("import")
def import_readings(
    folder: StudyFolder,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE",
            help="Masks, COCO, YOLO, LabelMe, CVAT, Label Studio or a table of grades.",
        ),
    ],
    examiner: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Whose readings they are. A table names its own."
        ),
    ] = None,
    round: Annotated[
        int, typer.Option(min=1, metavar="N", help="The round that they belong to.")
    ] = 1,
    examiners: Examiners = None,
    scale: TableScale = None,
    entries: Entries = None,
    blind: Annotated[
        bool,
        typer.Option(
            "--blind", help="The examiners had seen nobody else's answer first."
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be done.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import readings from another tool. A reading that the study has is never replaced."""
    from napari_dental.formats.reading_import import plan_import
    from napari_dental.study import Study

    with progress_bar() as progress:
        plan = plan_import(
            Study(folder),
            source,
            examiner,
            round,
            mapping_in(entries),
            progress,
            examiners=names_in(examiners),
            numbers=scale,
            blind=blind,
        )
        say("\n".join(plan.lines()))
        imported = 0 if dry_run else plan.carry_out(progress)
    data = {
        "format": plan.format,
        "round": round,
        "imported": imported,
        "new": [
            {"photo": p.name, "examiner": r.examiner, "grade": r.grade}
            for p, r in plan.new
        ],
        "unchanged": plan.unchanged,
        "kept": plan.kept,
        "unmatched": plan.unmatched,
        "skipped": plan.skipped,
        "notes": plan.notes,
    }
    answer(
        as_json,
        data,
        "Nothing was written."
        if dry_run
        else f"Imported {count(imported, 'reading')}.",
        failures=plan.skipped,
    )


@app.command()
def export(
    folder: StudyFolder,
    out: Annotated[
        Path,
        typer.Argument(
            metavar="OUT", help="The folder to write into, or a .zip file for CVAT."
        ),
    ],
    of: Annotated[
        str,
        typer.Option(
            metavar="WHO", help="An examiner, consensus, reference or detector."
        ),
    ],
    format: Annotated[
        Literal["masks", "coco", "yolo", "labelme", "cvat"],
        typer.Option(help="What to write."),
    ] = "masks",
    as_json: AsJson = False,
) -> None:
    """Export outlines for another tool, or a smile study's labels. A file that exists is never replaced."""
    from napari_dental.caries.sources import markings_of
    from napari_dental.formats.export import export_markings
    from napari_dental.study import Study

    study = Study(folder)
    with progress_bar() as progress:
        found = markings_of(study, of, progress)
        done = export_markings(
            study, found.by_photo, found.scale, out, format, found.left_out, progress
        )
    data = {
        "of": found.of,
        "format": format,
        "scale": found.scale.name,
        "exported": len(done.photos),
    }
    answer(as_json, data | vars(done), *done.lines(), failures=found.problems)
