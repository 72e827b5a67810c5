"""The commands that turn a study into results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from napari_dental.cli.changes import amend
from napari_dental.cli.evaluation import titled_table
from napari_dental.cli.output import AsJson, StudyFolder, answer, progress_bar, table
from napari_dental.cli.smile import train_smiles

if TYPE_CHECKING:
    from napari_dental.study import Study

app = typer.Typer()


@app.command()
def features(
    folder: StudyFolder,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv or .xlsx file.")],
    of: Annotated[
        str, typer.Option(help="An examiner, consensus, reference or detector.")
    ] = "detector",
    as_json: AsJson = False,
) -> None:
    """Write the features of each tooth and each lesion, with a data dictionary."""
    from napari_dental.caries.features import features_of
    from napari_dental.formats.tables import write_tables
    from napari_dental.study import Study

    with progress_bar() as progress:
        measured = features_of(Study(folder), of, progress)
    files = write_tables(out, measured.tables())
    data = {
        "of": measured.of,
        "units": measured.units,
        "teeth": len(measured.teeth),
        "lesions": len(measured.lesions),
        "files": files,
        "notes": measured.notes,
    }
    answer(
        as_json,
        data,
        measured.summary(),
        *(f"Wrote {file}" for file in files),
        failures=measured.problems,
    )


@app.command()
def train(
    folder: StudyFolder,
    folds: Annotated[
        int | None, typer.Option(min=2, max=20, help="Becomes the study's setting.")
    ] = None,
    outlines: Annotated[
        Literal["detector", "reference"] | None,
        typer.Option(
            help="Whose outlines the as-published view measures. "
            "Becomes the study's setting."
        ),
    ] = None,
    cnn: Annotated[
        bool, typer.Option("--cnn", help="Also compare three CNNs; needs TensorFlow.")
    ] = False,
    use: Annotated[
        bool,
        typer.Option("--use", help="In a smile study, make the new CNN the study's."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Cross-validate the classifiers by patient, and keep one for `grade`; or train a \
smile study's CNN."""
    from napari_dental.core.study_kind import SMILE
    from napari_dental.study import Study

    study = Study(folder)
    settings: dict[str, object] = {}
    if folds:
        settings["folds"] = folds
    if outlines:
        settings["published_outlines"] = outlines
    if study.kind is SMILE and not settings and not cnn:
        train_smiles(study, as_json, use=use)
        return
    study.require_caries_study()
    amend(study, **settings)
    _train_classifiers(study, with_cnns=cnn, as_json=as_json)


def _train_classifiers(study: "Study", *, with_cnns: bool, as_json: bool) -> None:
    from napari_dental.caries.evaluation import evaluate
    from napari_dental.learning import training
    from napari_dental.networks.cnn_comparison import compare_cnns
    from napari_dental.report import classifier_tables
    from napari_dental.study.rules.protocol import SYNTHETIC_NOTICE

    with progress_bar() as progress:
        evaluation = evaluate(study, progress=progress)
        trained = training.train(evaluation, progress)
        cnns = compare_cnns(evaluation, progress) if with_cnns else {}
    notes = [*evaluation.notes, *trained.notes]
    summary = classifier_tables.training_summary(trained)
    data = trained.as_json() | {
        "synthetic": evaluation.protocol.synthetic,
        "left_out": evaluation.left_out,
        "summary": summary,
        "notes": notes,
        "cnns": {name: cnn.as_json() for name, cnn in cnns.items()},
    }

    paragraphs = []
    if evaluation.protocol.synthetic:
        paragraphs.append(SYNTHETIC_NOTICE)
    paragraphs.append(summary)
    for title, view in trained.views.items():
        metrics = classifier_tables.metrics(title, view.by_title)
        paragraphs.append(titled_table(metrics, trained.describe(view)))
    paragraphs.append(titled_table(classifier_tables.spreads(trained)))
    paragraphs.append(titled_table(classifier_tables.cnns(cnns.values())))
    answer(as_json, data, *paragraphs, *notes, failures=evaluation.unreadable)


@app.command()
def grade(
    folder: StudyFolder,
    photos: Annotated[
        Path, typer.Argument(metavar="PHOTOS", help="A photo, or a folder of photos.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="Also write the grades to this .csv or .xlsx file."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Grade new photos with the study's classifier, training it first if need be."""
    from napari_dental.formats.tables import write_tables
    from napari_dental.learning.grading import grade_photos
    from napari_dental.study import Study

    with progress_bar() as progress:
        grading = grade_photos(Study(folder), photos, progress)
    if out:
        write_tables(out, {"grades": grading.table()})
    answer(
        as_json,
        {
            "classifier": grading.classifier,
            "photos": [photo._asdict() for photo in grading.photos],
        },
        table(grading.HEADER, grading.rows()),
        failures=grading.unreadable,
    )


@app.command()
def report(
    folder: StudyFolder,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="An .html file.")],
    as_json: AsJson = False,
) -> None:
    """Write the report, and beside it a folder with its tables and figures."""
    from napari_dental.report.findings import gather
    from napari_dental.report.page import check_name, write_report
    from napari_dental.study import Study

    study = Study(folder)
    check_name(out)
    with progress_bar() as progress:
        findings = gather(study, progress)
        extras = write_report(findings, out, progress)
    answer(
        as_json,
        {"report": out, "tables_and_figures": extras} | findings.as_json(),
        *findings.summary(),
        f"Wrote {out}, with its tables and figures in {extras}",
        failures=findings.unreadable,
    )
