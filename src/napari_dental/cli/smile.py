"""The commands for smiles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_dental.cli.changes import amend
from napari_dental.cli.output import (
    AsJson,
    Cropped,
    StudyFolder,
    answer,
    progress_bar,
    table,
)
from napari_dental.errors import UserError

if TYPE_CHECKING:
    from napari_dental.study import Study

app = typer.Typer()


@app.command()
def smile(
    photos: Annotated[
        Path, typer.Argument(metavar="PHOTOS", help="A photo, or a folder of photos.")
    ],
    cropped: Cropped = False,
    study: Annotated[
        Path | None,
        typer.Option(help="Use this smile study's CNN, not the shipped one."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Classify smiles as gummy or normal. Nothing is written."""
    from napari_dental.imaging import find_photos
    from napari_dental.progress import in_threads
    from napari_dental.smile import classifier
    from napari_dental.study import Study
    from napari_dental.study.photos import spelling
    from napari_dental.study.protocol import FILE

    if (photos / FILE).exists():
        raise UserError(
            f"{photos} is a study; use evaluate or report on it, or give a folder of photos."
        )
    paths, failures = find_photos(photos), list[str]()
    cnn = (
        classifier.study_classifier(Study(study))
        if study
        else classifier.shipped_classifier()
    )

    def classify(path: Path) -> classifier.Smile:
        try:
            return cnn.classify_photo(path, cropped=cropped)
        except UserError as error:
            failures.append(str(error))
            return classifier.Smile(why="unreadable")

    with progress_bar() as progress:
        smiles = list(in_threads(classify, paths, progress, "Classifying"))
    named = [
        (spelling(path.stem), said) for path, said in zip(paths, smiles, strict=True)
    ]
    caveat = f"{cnn.caveat} {classifier.NO_DIAGNOSIS}".strip()
    data = {
        "photos": [{"photo": name} | said.model_dump() for name, said in named],
        "caveat": caveat,
    }
    rows = table(["Photo", "Smile"], [(name, str(said)) for name, said in named])
    answer(as_json, data, rows, caveat, failures=sorted(failures))


@app.command("smile-experiment")
def smile_experiment(
    folder: StudyFolder,
    grey: Annotated[
        bool, typer.Option("--grey", help="Show the CNN grey crops, not colour.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train the smile paper's CNN on real crops, generated ones and both; needs TensorFlow."""
    from napari_dental.networks.smile_experiment import run_experiment
    from napari_dental.report.smile import experiment_tables
    from napari_dental.study import Study

    with progress_bar() as progress:
        experiment = run_experiment(Study(folder), progress, grey=grey)
    answer(
        as_json,
        experiment.as_json(),
        *(table(t.header, t.text()) for t in experiment_tables(experiment)),
    )


def score_smiles(
    study: "Study", as_json: bool, *, retrain: bool, use: bool = False
) -> None:
    """What `evaluate` and `train` do in a smile study."""
    from napari_dental.learning import smile_training
    from napari_dental.report import smile, tables
    from napari_dental.smile.evaluation import MATRIX_TITLE, evaluate_smiles

    with progress_bar() as progress:
        key, classifier = (
            smile_training.retrain(study, progress) if retrain else (None, None)
        )
        scored = evaluate_smiles(study, classifier, progress)
        summary = (
            smile.training_summary(scored, progress)
            if retrain
            else smile.summary(scored)
        )
    if use:
        amend(study, tuned_model=key)
    data = scored.as_json()
    if classifier:
        models = {"cnn": dict(scored.by_presence.metrics)}
        data |= {
            "model": key,
            "models": models,
            "curves": classifier.curves,
            "summary": summary,
        }
    shown = (
        tables.confusion(MATRIX_TITLE, scored.matrices[MATRIX_TITLE]),
        tables.disputes(scored),
        smile.metrics(scored),
    )
    grids = [table(each.header, each.text()) for each in shown if each.rows]
    answer(as_json, data, summary, *grids, *scored.notes, failures=scored.unreadable)
