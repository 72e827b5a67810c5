"""Failures that the user can put right, as opposed to faults in the program."""


class UserError(Exception):
    """A problem told in one sentence that names the file and the cure."""


def explain(error: UserError | OSError) -> str:
    """The sentence that the dock and the command line show for a failure."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check that it is there, has room and is not in use."
    return str(error)
