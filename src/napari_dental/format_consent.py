"""Who is asked before a study of format 1 becomes format 2."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from napari_dental.errors import UserError

Consent = Callable[[Path], bool]
"""Says whether the study in a folder may become format 2. Any thread may call it."""

# Any write, deep in the library, can be the first that needs format 2. So the program
# in front of the user leaves its question here, and does not hand it down every call.
_consents: list[Consent] = []


class FormatKept(UserError):
    """The user chose to leave a study as format 1, so what needed format 2 stopped."""


@contextmanager
def asking_before_format_2(consent: Consent) -> Iterator[None]:
    """Have `consent` asked during the block, in place of any that was given earlier."""
    _consents.append(consent)
    try:
        yield
    finally:
        _consents.remove(consent)


def check_consent(folder: Path) -> None:
    """Raise `FormatKept` if the user says no. A script has nobody to ask."""
    if _consents and not _consents[-1](folder):
        raise FormatKept(
            f"That needs {folder.name} to be upgraded, so it was not done; do it again "
            "once your colleagues can update napari-dental too."
        )
