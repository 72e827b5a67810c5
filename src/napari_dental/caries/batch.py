"""Running a detector over a study's photos."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from napari_dental.caries.detection import Detection, Detector
from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.errors import UserError
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Photo, Study
from napari_dental.study.protocol import DetectorMethod


@dataclass(frozen=True)
class Detections:
    by_photo: dict[str, Detection] = field(default_factory=dict)
    """By photo id, with lesions graded on the study's merged scale."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why a photo has no detection, by id."""


def detector_for(method: DetectorMethod) -> Detector:
    return ThresholdDetector()


def detect_study(
    study: Study,
    detector: Detector | None = None,
    photos: Sequence[Photo] | None = None,
    progress: Progress = silent,
) -> Detections:
    """The detections of the study's own detector on its cases. Each is computed once and kept."""
    detector = detector or detector_for(study.protocol.detector)
    stored = study.result("detections", detector.identity, study.scale.merged.name).records(Detection)

    def detect(photo: Photo) -> tuple[str, Detection | str]:
        if not (detection := stored.get(photo.id)):
            try:
                detection = detector.detect(study.photos.path(photo))
            except UserError as error:
                return photo.id, str(error)
            if study.scale.name == "binary" and detection.grade:
                detection = detection.but(grade=1, lesions=detection.lesions.relabel(1))
            stored.put(photo.id, detection)
        return photo.id, detection

    found = Detections()
    for id, answer in in_threads(detect, study.cases() if photos is None else photos, progress, "Detecting"):
        if isinstance(answer, str):
            found.unreadable[id] = answer
        else:
            found.by_photo[id] = answer
    return found
