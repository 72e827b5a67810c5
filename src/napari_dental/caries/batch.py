"""Running a detector over a study's photos."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from napari_dental.caries.card import Tuning, read_card
from napari_dental.caries.detection import Detection, Detector
from napari_dental.caries.network import NetworkDetector
from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.core.scale import Scale
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study import Photo, Study
from napari_dental.study.files import Damaged
from napari_dental.study.protocol import DetectorMethod
from napari_dental.study.results import Result

TUNED_FILE = "detector.onnx"
TRAINED_ON = "of patients that the detector was tuned on"


@dataclass(frozen=True)
class Detections:
    by_photo: dict[str, Detection] = field(default_factory=dict)
    """By photo id, with lesions graded on the study's merged scale."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why a photo has no detection, by id."""
    trained_on: list[str] = field(default_factory=list)
    """The ids of photos that were passed over, because the detector has learnt from their patients."""

    def summary(self, scale: Scale) -> str:
        others = [TRAINED_ON] * len(self.trained_on) + ["unreadable"] * len(
            self.unreadable
        )
        return summarise(
            [
                *(
                    detection.answer(scale).label
                    for detection in self.by_photo.values()
                ),
                *others,
            ]
        )


def summarise(labels: Sequence[str | None]) -> str:
    """How many photos got each answer."""
    counts = [
        f"{n:,} {label or 'with no tooth found'}"
        for label, n in Counter(labels).most_common()
    ]
    return f"{count(len(labels), 'photo')}: {listing(counts) or 'nothing to detect'}."


@cache
def detector_for(method: DetectorMethod) -> Detector:
    return NetworkDetector() if method == "network" else ThresholdDetector()


def tuned_models(study: Study) -> dict[str, Tuning]:
    """The study's fine-tuned models by their result's key, newest first."""
    found = {}
    for path in study.folder.glob(f"results/*/{TUNED_FILE}"):
        with suppress(Damaged):  # perhaps still on its way through a sync tool
            if tuning := read_card(path).tuning:
                found[path.parent.name] = tuning
    return dict(sorted(found.items(), key=lambda item: item[1].made, reverse=True))


def study_detector(study: Study) -> Detector:
    """The detector that the study's protocol names."""
    study.require_caries_study()
    protocol = study.protocol
    if protocol.detector == "network" and protocol.tuned_model:
        path = Result(study.folder, protocol.tuned_model).folder / TUNED_FILE
        try:
            return NetworkDetector(path)
        except (Damaged, FileNotFoundError) as error:
            raise UserError(
                f"The fine-tuned detector in {path.parent} is missing or damaged; wait "
                "for the shared folder to catch up, or choose another detector."
            ) from error
    return detector_for(protocol.detector)


def detect_study(
    study: Study,
    detector: Detector | None = None,
    photos: Sequence[Photo] | None = None,
    progress: Progress = silent,
) -> Detections:
    """The detections of the study's own detector on its cases. Each is computed once and kept."""
    detector = detector or study_detector(study)
    stored = study.result(
        "detections", detector.identity, study.scale.merged.name
    ).records(Detection)

    def detect(photo: Photo) -> tuple[str, Detection | str]:
        if not (detection := stored.get(photo.id)):
            try:
                detection = detector.detect(study.photos.path(photo))
            except UserError as error:
                return photo.id, str(error)
            if study.scale.name == "binary" and detection.grade:
                detection = detection.with_changes(
                    grade=1, lesions=detection.lesions.relabel(1)
                )
            stored.put(photo.id, detection)
        return photo.id, detection

    photos = study.cases() if photos is None else photos
    found = Detections(
        trained_on=[photo.id for photo in photos if detector.trained_on(photo)]
    )
    unseen = [photo for photo in photos if not detector.trained_on(photo)]
    for id, answer in in_threads(detect, unseen, progress, "Detecting"):
        if isinstance(answer, str):
            found.unreadable[id] = answer
        else:
            found.by_photo[id] = answer
    return found
