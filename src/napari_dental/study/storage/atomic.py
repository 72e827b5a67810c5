"""Writing a file so that even a power cut leaves it whole: the old one or the new."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tenacity import (
    retry,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a hidden file beside `path`, which replaces it if the block succeeds."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        rename(temporary, path)
    except OSError as error:
        if error.filename in (None, str(temporary)):
            error.filename = str(path)  # the name that the user knows
        raise
    finally:
        temporary.unlink(missing_ok=True)


# A sync tool or a virus scanner can hold a file for a moment.
_patiently = retry(
    retry=retry_if_exception_type(PermissionError),
    wait=wait_exponential(0.02),
    stop=stop_after_attempt(5),
    reraise=True,
)


@_patiently
def rename(old: Path, new: Path) -> None:
    old.replace(new)


@_patiently
def remove(path: Path) -> None:
    path.unlink(missing_ok=True)
