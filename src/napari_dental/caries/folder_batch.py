"""Running a detector over a plain folder of photos, into mask files."""

import errno
import hashlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from napari_dental import __version__
from napari_dental.caries.detection import Answer, Detector
from napari_dental.core.scale import SCALES
from napari_dental.errors import UserError, explain
from napari_dental.formats.annotations.masks import write_mask
from napari_dental.imaging import find_photos
from napari_dental.imaging.decoding import open_image
from napari_dental.progress import Progress, in_threads, silent
from napari_dental.study.outputs import check_outside_study
from napari_dental.study.results import fingerprint

# Text chunks in each mask: they let a stopped batch resume, and tell our masks from the user's own files.
_MADE_FROM, _ANSWER = "napari-dental made from", "napari-dental answer"


@dataclass(frozen=True)
class Masks:
    answers: dict[str, Answer] = field(default_factory=dict)
    """By the photo's path within its folder, without the suffix."""
    failures: list[str] = field(default_factory=list)


def detect_folder(
    source: Path, out: Path, detector: Detector, progress: Progress = silent
) -> Masks:
    """Write a mask for each photo that has no current one, in the same subfolder of `out`."""
    root = source if source.is_dir() else source.parent
    if out.resolve() == root.resolve():
        raise UserError(f"{out} holds the photos; choose another folder for the masks.")
    photos = [path for path in find_photos(source) if not _is_our_mask(path)]
    names = {path: path.relative_to(root).with_suffix("").as_posix() for path in photos}
    uses = Counter(name.casefold() for name in names.values())
    check_outside_study(out)
    out.mkdir(parents=True, exist_ok=True)

    def detect(photo: Path) -> tuple[str, Answer | str]:
        name = names[photo]
        if uses[name.casefold()] > 1:
            return (
                name,
                f"{photo} and another photo would share the mask {name}.png; rename one of them.",
            )
        try:
            return name, _mask(photo, out / f"{name}.png", detector)
        except (UserError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise  # every further photo would fail alike
            return name, explain(error)

    masks = Masks()
    for name, answer in in_threads(detect, photos, progress, "Detecting"):
        if isinstance(answer, str):
            masks.failures.append(answer)
        else:
            masks.answers[name] = answer
    return masks


def _notes(mask: Path) -> dict[str, str]:
    try:
        with open_image(mask) as image:
            return {key: image.info[key] for key in (_MADE_FROM, _ANSWER)}
    except (UserError, KeyError):
        return {}


def _is_our_mask(path: Path) -> bool:
    return path.suffix == ".png" and bool(_notes(path))


def _mask(photo: Path, mask: Path, detector: Detector) -> Answer:
    made_from = fingerprint(
        __version__, detector.identity, hashlib.sha256(photo.read_bytes()).hexdigest()
    )
    notes, scale = _notes(mask), SCALES["merged"]
    if notes.get(_MADE_FROM) == made_from:
        return Answer.model_validate_json(notes[_ANSWER])
    if mask.exists() and not notes:
        raise UserError(
            f"{mask} was not made by the detector, so it was kept; choose another folder."
        )
    detection = detector.detect(photo)
    answer = detection.answer(scale)
    mask.parent.mkdir(parents=True, exist_ok=True)
    notes = {_MADE_FROM: made_from, _ANSWER: answer.model_dump_json()}
    write_mask(mask, detection.mask() or detection.lesions, scale, notes)
    return answer
