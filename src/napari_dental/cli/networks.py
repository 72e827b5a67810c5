"""Commands that train the detector and the other shipped networks."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from napari_dental.cli.changes import amend
from napari_dental.cli.output import AsJson, StudyFolder, answer, progress_bar, table

app = typer.Typer()

RECIPES = {
    "detector": "napari_dental.networks.recipes.lesion_network:train",
    "close_up": "napari_dental.networks.recipes.close_up_network:train",
    "teeth": "napari_dental.networks.recipes.tooth_finder:train",
    "encoder": "napari_dental.networks.recipes.grader_encoder:train",
    "mouth": "napari_dental.networks.recipes.mouth_finder:train",
    "clicks": "napari_dental.networks.recipes.click_model:train",
}


@app.command("fine-tune")
def fine_tune(
    folder: StudyFolder,
    cross_fit: Annotated[
        bool,
        typer.Option(
            "--cross-fit",
            help="Score each photo by a network that never saw its patient. This is "
            "always done.",
        ),
    ] = True,
    use: Annotated[
        bool, typer.Option("--use", help="Make the new model the study's detector.")
    ] = False,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="Of each network. By default, to suit the study."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Teach the detector the study's outlines, and score it on the whole study."""
    from napari_dental.networks import fine_tuning
    from napari_dental.report.fine_tuning import tuning_summary, tuning_table
    from napari_dental.study import Study

    study = Study(folder)
    with progress_bar() as progress:
        key, tuning = fine_tuning.fine_tune(study, progress, steps=steps)
    if use:
        amend(study, detector="network", tuned_model=key)
    figures = {name: _by_detector(pair) for name, pair in tuning.figures.items()}
    data = {
        "model": key,
        "trained_on": len(tuning.photos),
        "judged_on": tuning.judged_on,
        "folds": tuning.folds,
        "dice": _by_detector(tuning.dice),
        "figures": figures,
    }
    shown = tuning_table(tuning)
    answer(
        as_json,
        data,
        tuning_summary(tuning),
        table(shown.header, shown.text()),
        "For its full results, use: evaluate STUDY --model cross-fitted",
    )


def _by_detector(estimates: tuple[object, object] | None) -> dict[str, object]:
    return dict(zip(("shipped", "tuned"), estimates or (None, None), strict=True))


@app.command("train-model")
def train_model(
    model: Annotated[
        Literal["detector", "close_up", "teeth", "encoder", "clicks", "mouth"],
        typer.Argument(help="Which shipped model."),
    ],
    data: Annotated[
        Path, typer.Argument(help="The folder that holds dentalai/ and faces/.")
    ],
    out: Annotated[
        Path,
        typer.Argument(help="For the model, and the checkpoint that it resumes from."),
    ],
    as_json: AsJson = False,
) -> None:
    """Train a shipped model from the start, which takes an hour or two."""
    from napari_dental.networks.worker import run_job

    with progress_bar() as progress:
        run_job(RECIPES[model], {"data": data, "out": out}, progress)
    model_file = out / f"{model}.onnx"
    answer(as_json, {"model": model_file}, f"The model is {model_file}.")
