"""The options by which a command's correction is signed."""

from typing import Annotated

import typer

By = Annotated[
    str,
    typer.Option(
        "--by",
        metavar="NAME",
        help="Your name, for the history. By default, this computer's user.",
        show_default=False,
    ),
]
Why = Annotated[
    str,
    typer.Option(
        "--why", metavar="TEXT", help="The reason, for the history.", show_default=False
    ),
]
