"""The commands for smiles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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

if TYPE_CHECKING:
    from napari_dental.smile.evaluation import SmileEvaluation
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
    from napari_dental.smile.classifier import (
        NO_DIAGNOSIS,
        shipped_classifier,
        study_classifier,
    )
    from napari_dental.smile.photo_batch import classify_photos
    from napari_dental.study import Study

    classifier = study_classifier(Study(study)) if study else shipped_classifier()
    with progress_bar() as progress:
        classified = classify_photos(classifier, photos, progress, cropped=cropped)
    smiles = classified.smiles
    caveat = f"{classifier.caveat} {NO_DIAGNOSIS}".strip()
    data = {
        "photos": [{"photo": name} | result.model_dump() for name, result in smiles],
        "caveat": caveat,
    }
    rows = [(name, str(result)) for name, result in smiles]
    grid = table(["Photo", "Smile"], rows)
    answer(as_json, data, grid, caveat, failures=classified.unreadable)


@app.command("smile-experiment")
def smile_experiment(
    folder: StudyFolder,
    grey: Annotated[
        bool, typer.Option("--grey", help="Show the CNN grey crops, not colour.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train the smile paper's CNN on real crops, generated ones and both.

    It needs TensorFlow.
    """
    from napari_dental.networks.smile_experiment import run_experiment
    from napari_dental.report.smile_experiment import experiment_tables
    from napari_dental.study import Study

    with progress_bar() as progress:
        experiment = run_experiment(Study(folder), progress, grey=grey)
    grids = [table(each.header, each.text()) for each in experiment_tables(experiment)]
    answer(as_json, experiment.as_json(), *grids)


def train_smiles(study: "Study", as_json: bool, *, use: bool) -> None:
    """What `train` does in a smile study. With `use`, the study adopts the new CNN."""
    from napari_dental.learning.smile_training import retrain
    from napari_dental.report.smile import training_summary
    from napari_dental.smile.evaluation import evaluate_smiles

    with progress_bar() as progress:
        key, classifier = retrain(study, progress)
        evaluation = evaluate_smiles(study, classifier, progress)
        summary = training_summary(evaluation, progress)
    if use:
        amend(study, tuned_model=key)
    data = evaluation.as_json() | {
        "model": key,
        "models": {"cnn": dict(evaluation.by_presence.metrics)},
        "curves": classifier.curves,
        "summary": summary,
    }
    show_smile_evaluation(evaluation, summary, data, as_json)


def show_smile_evaluation(
    evaluation: "SmileEvaluation", summary: str, data: dict[str, Any], as_json: bool
) -> None:
    """Print `data` as JSON, or else the summary, the tables and the notes."""
    from napari_dental.report.tables import evaluation_tables

    grids = [table(each.header, each.text()) for each in evaluation_tables(evaluation)]
    lines = [summary, *grids, *evaluation.notes]
    answer(as_json, data, *lines, failures=evaluation.unreadable)
