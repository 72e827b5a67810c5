"""Grading new photos with the classifier that a study's training chose."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from napari_dental.caries.detection import Detection
from napari_dental.caries.evaluation import evaluate
from napari_dental.errors import UserError
from napari_dental.imaging import find_photos
from napari_dental.learning.classifiers import SOUND, ToothClassifier
from napari_dental.learning.descriptions import Description
from napari_dental.learning.training import train
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Study


class GradedPhoto(NamedTuple):
    photo: str
    grade: str | None
    score: float | None
    """The classifier's score for that grade, from 0 to 1. It is not calibrated."""
    why: str | None = None
    """Why there is no grade, or no score."""


@dataclass(frozen=True)
class Grading:
    """The grades of some new photos."""

    HEADER = ("Photo", "Grade", "Score", "Note")

    classifier: str
    photos: list[GradedPhoto] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    def rows(self) -> list[list[object]]:
        """The cells to show under `HEADER`."""
        rows: list[list[object]] = []
        for photo in self.photos:
            rows.append(["" if cell is None else cell for cell in photo])
        return rows

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.photos, columns=GradedPhoto._fields)


def grade_photos(study: Study, photos: Path, progress: Progress = silent) -> Grading:
    """Grade one photo, or all in a folder.

    The classifiers are trained again only if the study has changed.
    """
    paths = find_photos(photos)
    folder = photos if photos.is_dir() else photos.parent
    evaluation = evaluate(study, progress=progress)
    detector = evaluation.detector
    training = train(evaluation, progress)
    teeth = training.teeth
    method, setting = training.end_to_end.best
    seed = evaluation.protocol.seed
    classifier = ToothClassifier.for_teeth(teeth, method, setting, seed)
    classifier.fit(classifier.table(teeth.descriptions), np.array(teeth.grades))

    def grade(path: Path) -> GradedPhoto | str:
        """The photo's grade, or why its file cannot be read."""
        name = path.relative_to(folder).with_suffix("").as_posix()
        try:
            detection = detector.detect(path)
            description = Description.of(detection, path)
        except UserError as error:
            return str(error)
        obstacle = _why_ungradable(detection)
        if obstacle:
            return GradedPhoto(name, grade=None, score=None, why=obstacle)
        if not description.groups:
            sound = teeth.classes[SOUND]
            return GradedPhoto(name, grade=sound, score=None, why="no lesion found")
        scores = classifier.predict_proba(classifier.table([description]))[0]
        likeliest = teeth.classes[scores.argmax()]
        return GradedPhoto(name, grade=likeliest, score=round(float(scores.max()), 3))

    grading = Grading(classifier=method)
    for answer in in_threads(grade, paths, progress, "Grading"):
        if isinstance(answer, str):
            grading.unreadable.append(answer)
        else:
            grading.photos.append(answer)
    return grading


def _why_ungradable(detection: Detection) -> str | None:
    if not detection.tooth:
        return "no tooth found"
    if detection.teeth > 1:
        return f"{detection.teeth} teeth found; photograph or crop one at a time"
    return None
