"""Commands that run and train the detector."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from napari_dental.cli.changes import amend
from napari_dental.cli.output import AsJson, StudyFolder, answer, progress_bar, table
from napari_dental.errors import UserError

app = typer.Typer()


@app.command()
def detect(
    source: Annotated[
        Path,
        typer.Argument(metavar="STUDY|PHOTOS", help="A study, or a folder of photos."),
    ],
    method: Annotated[
        Literal["network", "threshold"] | None,
        typer.Option(
            help="By default the network, or the study's own; it becomes the study's detector."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where a folder's mask files go.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find teeth and their lesions. A batch that was stopped goes on where it left off."""
    from napari_dental.caries.batch import detect_study, detector_for, summarise
    from napari_dental.caries.card import CAVEAT
    from napari_dental.study import Study
    from napari_dental.study.protocol import FILE

    if (source / FILE).exists():
        if out:
            raise UserError(
                f"{source} is a study; for mask files, use: export STUDY DIR --of detector"
            )
        study = Study(source)
        study.require_caries_study()
        if method:
            amend(study, detector=method, tuned_model=None)
        with progress_bar() as progress:
            found = detect_study(
                study, photos=(photos := study.cases()), progress=progress
            )
        scale, method, failures = (
            study.scale.merged,
            study.protocol.detector,
            list(found.unreadable.values()),
        )
        answers = [
            (p.name, found.by_photo[p.id].answer(scale))
            for p in photos
            if p.id in found.by_photo
        ]
        summary = " ".join([found.summary(scale), *study.problems()])
    elif out:
        from napari_dental.caries.folder_batch import detect_folder

        with progress_bar() as progress:
            masks = detect_folder(
                source, out, detector_for(method := method or "network"), progress
            )
        answers, failures = list(masks.answers.items()), masks.failures
        summary = (
            f"{summarise([said.label for _, said in answers])} The masks are in {out}."
        )
    else:
        raise UserError(
            f"{source} is not a study; for a folder of photos, say where the masks go with --out DIR."
        )
    caveat = CAVEAT if method == "network" else ""
    photos_said = [{"photo": name} | said.model_dump() for name, said in answers]
    data = {
        "method": method,
        "photos": photos_said,
        "failures": failures,
        "caveat": caveat or None,
    }
    answer(as_json, data, summary, caveat, failures=failures)


@app.command("fine-tune")
def fine_tune(
    folder: StudyFolder,
    use: Annotated[
        bool, typer.Option("--use", help="Make the new model the study's detector.")
    ] = False,
    steps: Annotated[
        int | None, typer.Option(min=1, help="By default, to suit the study's size.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Adapt the detector to the study's reference outlines, and judge it on other patients."""
    from napari_dental.networks import fine_tuning
    from napari_dental.study import Study

    study = Study(folder)
    with progress_bar() as progress:
        key, made = fine_tuning.fine_tune(study, progress, steps=steps)
    if use:
        amend(study, detector="network", tuned_model=key)
    figures = {
        name: {"shipped": before, "tuned": after}
        for name, (before, after) in made.figures.items()
    }
    data = {
        "model": key,
        "trained_on": len(made.photos),
        "judged_on": made.judged_on,
        "figures": figures,
    }
    answer(as_json, data, table(*made.table()), made.note)


@app.command("train-model")
def train_model(
    model: Annotated[
        Literal["detector", "teeth", "clicks"],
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

    recipe, made = (
        {
            "teeth": "tooth_finder",
            "clicks": "click_model",
            "detector": "lesion_network",
        }[model],
        out / f"{model}.onnx",
    )
    with progress_bar() as progress:
        run_job(
            f"napari_dental.networks.recipes.{recipe}:train",
            {"data": data, "out": out},
            progress,
        )
    answer(as_json, {"model": made}, f"The model is {made}.")
