"""The button that writes the report."""

from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QWidget

from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import ask_save, button
from napari_dental.widgets.common.workspace import Workspace

FORMATS = "Web page (*.html);;Word document (*.docx)"


def report_button(workspace: Workspace, *, primary: bool = False) -> QWidget:
    def write(out: Path, progress: Progress) -> str:
        from napari_dental.report.findings import gather
        from napari_dental.report.page import write_report

        folder = write_report(gather(workspace.study, progress), out, progress)
        return (
            f"Wrote {out}. Its tables and figures are in the folder {folder.name} "
            "beside it."
        )

    def written(message: str) -> None:
        workspace.tasks.show_message(message)
        workspace.note_report()

    def ask() -> None:
        name = f"{workspace.study.folder.name} report.html"
        out = ask_save(widget, "Write the report", name, FORMATS)
        if out:
            workspace.tasks.run(partial(write, out), written, key="report")

    widget = button("Write the report…", ask, primary=primary)
    return widget
