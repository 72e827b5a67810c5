"""Failures that the user can put right, as opposed to faults in the program."""

import errno
import sys

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class UserError(Exception):
    """A problem told in one sentence that names the file and the cure."""


def how_to_add(extra: str) -> str:
    """The command that installs an extra's packages into this very environment."""
    return f'{sys.executable} -m pip install "napari-dental[{extra}]"'


def explain(error: UserError | OSError) -> str:
    """The sentence that the dock and the command line show for a failure."""
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        what = error.filename or "A file"
        return (
            f"{what} cannot be written, as there is no room for it ({error.strerror}); "
            "free some space on the disk and try again."
        )
    if isinstance(error, OSError) and error.filename:
        return (
            f"{error.filename}: {error.strerror}. Check that it is there, has room and "
            "is not in use."
        )
    return str(error)
