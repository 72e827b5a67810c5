"""The command line.

Each command imports what it needs when it runs, so that ``--help`` is instant.
"""

import os
import sys
from importlib import import_module

import typer

from napari_dental.cli.output import ReportingGroup

app = typer.Typer(
    cls=ReportingGroup,
    help="Blind annotation, agreement and caries detection for dental photographs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    "start",
    "exchange",
    "reading",
    "changes",
    "erasure",
    "agreement",
    "detect",
    "evaluation",
    "results",
    "smile",
):
    app.add_typer(import_module(f"{__name__}.{module}").app)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Examiners' folders bear their names, and Python fixes this as it starts.
        command = [sys.executable, "-m", "napari_dental", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})
    app(prog_name="napari-dental")
