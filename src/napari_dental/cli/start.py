"""Commands that open the window."""

from pathlib import Path
from typing import Annotated

import typer

from napari_dental.cli.output import AsJson, answer, progress_bar, say

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where to put it.")
    ] = Path("napari-dental-demo"),
    window: Annotated[bool, typer.Option(help="Open napari afterwards.")] = True,
    as_json: AsJson = False,
) -> None:
    """Build the synthetic sample study, analyse it and open it."""
    from napari_dental.report.findings import gather
    from napari_dental.report.page import write_report
    from napari_dental.sample import make_sample
    from napari_dental.widgets.launch import has_display, launch

    report = folder / "report.html"
    with progress_bar() as progress:
        study = make_sample(folder / "study", progress)
        findings = gather(study, progress)
        write_report(findings, report, progress)
    data = {
        "synthetic": True,
        "study": study.folder,
        "report": report,
        **findings.as_json(),
    }
    answer(
        as_json,
        data,
        *findings.summary(),
        f"The synthetic study is in {study.folder}, and its report is {report}.",
    )
    if window and has_display():
        launch(study)
    elif window:
        say("There is no display, so napari was not opened.")


@app.command("open")
def open_window(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="The study's folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Open napari with the dock."""
    from napari_dental.study import Study
    from napari_dental.widgets.launch import launch

    study = Study(folder) if folder else None
    launch(study)
    if as_json:
        answer(as_json, {"study": study and study.folder})
