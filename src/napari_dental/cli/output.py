"""What every command shares. Answers go to standard output, all else to errors."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from napari_dental.errors import UserError, explain
from napari_dental.progress import Progress

StudyFolder = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study's folder.")
]
Cropped = Annotated[
    bool,
    typer.Option("--cropped", help="The files are mouth crops already, not faces."),
]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print one JSON object instead of text.")
]


class ReportingGroup(TyperGroup):
    """Writes UTF-8, and turns a user's mistake into one sentence and exit status 2."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Redirected output would take the system's code page, which lacks many letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Typer ends quietly when the reader of a pipe has left
        except (UserError, OSError) as error:
            say(explain(error))
            raise typer.Exit(2) from error


def say(message: str) -> None:
    typer.echo(message, err=True)


def answer(
    as_json: bool, data: Mapping[str, Any], *text: str, failures: Iterable[str] = ()
) -> None:
    """Print `data` as JSON, or else the lines of `text`.

    Any `failures` of a batch are then named, with exit status 1.
    """
    from pydantic_core import to_jsonable_python

    if as_json:
        typer.echo(json.dumps(to_jsonable_python(data), indent=2, allow_nan=False))
    else:
        typer.echo("\n".join(filter(None, text)))
    failure_lines = "\n".join(failures)
    if failure_lines:
        say(failure_lines)
        raise typer.Exit(1)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Rows laid out for a terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    grid = Table(*header, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        grid.add_row(*map(format, row))
    console = Console(
        markup=False,
        emoji=False,
        highlight=False,
        width=None if sys.stdout.isatty() else 200,
    )
    with console.capture() as captured:
        console.print(grid)
    return captured.get()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=doing, completed=done, total=total
        )
