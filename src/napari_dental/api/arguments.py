"""What the verbs accept, and how they tell of input that they had to pass over."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from napari_dental.study import Study

PathLike = str | Path
StudyLike = Study | str | Path


def as_study(study: StudyLike) -> Study:
    """The study itself, with its present rules, or the one in a folder."""
    if isinstance(study, Study):
        study.reload_protocol()
        return study
    return Study(study)


def as_optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def warn_of(problems: Iterable[str]) -> None:
    """Warn at the line that called the verb. A batch goes on past a faulty file."""
    for problem in problems:
        warnings.warn(problem, stacklevel=3)
