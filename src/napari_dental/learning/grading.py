"""Grading new photos with the classifier that a study's training chose."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from napari_dental.caries.evaluation import evaluate
from napari_dental.errors import UserError
from napari_dental.imaging import find_photos
from napari_dental.learning.classifiers import ToothClassifier
from napari_dental.learning.descriptions import Description
from napari_dental.learning.training import train
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Study


class Graded(NamedTuple):
    photo: str
    grade: str | None
    score: float | None
    """How strongly the classifier holds to that grade, from 0 to 1. It is not a calibrated probability."""
    why: str | None = None


@dataclass(frozen=True)
class Grading:
    HEADER = ("Photo", "Grade", "Score", "Note")

    classifier: str
    photos: list[Graded] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    def rows(self) -> list[list[object]]:
        return [
            ["" if cell is None else cell for cell in photo] for photo in self.photos
        ]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.photos, columns=Graded._fields)


def grade_photos(study: Study, photos: Path, progress: Progress = silent) -> Grading:
    """Grade one photo, or all in a folder. The study is trained again only if it has changed."""
    paths = find_photos(photos)
    evaluation = evaluate(study, progress=progress)
    detector = evaluation.detector
    training = train(evaluation, progress)
    teeth = training.teeth
    name, setting = training.end_to_end.best
    classifier = ToothClassifier(
        name, setting, teeth.group_sizes, len(teeth.classes), evaluation.protocol.seed
    )
    classifier.fit(classifier.table(teeth.descriptions), np.array(teeth.grades))

    def grade(path: Path) -> Graded | str:
        photo = (
            path.relative_to(photos if photos.is_dir() else photos.parent)
            .with_suffix("")
            .as_posix()
        )
        try:
            detection = detector.detect(path)
            description = Description.of(detection, path)
        except UserError as error:
            return str(error)
        if not detection.tooth:
            return Graded(photo, None, None, "no tooth found")
        if detection.teeth > 1:
            return Graded(
                photo,
                None,
                None,
                f"{detection.teeth} teeth found; photograph or crop one at a time",
            )
        if not description.groups:
            return Graded(photo, teeth.classes[0], None, "no lesion found")
        (scores,) = classifier.predict_proba(classifier.table([description]))
        return Graded(
            photo, teeth.classes[scores.argmax()], round(float(scores.max()), 3)
        )

    grading = Grading(name)
    for answer in in_threads(grade, paths, progress, "Grading"):
        if isinstance(answer, str):
            grading.unreadable.append(answer)
        else:
            grading.photos.append(answer)
    return grading
