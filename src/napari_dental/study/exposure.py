"""What an examiner has been shown of other people's answers, so that later readings can own up to it."""

from napari_dental.frozen import Frozen
from napari_dental.study.files import Records
from napari_dental.study.folder import Study


class Exposure(Frozen):
    saw: tuple[str, ...]


def seen_by(study: Study, examiner: str, photo: str) -> tuple[str, ...]:
    exposure = _exposures(study, examiner).get(photo)
    return exposure.saw if exposure else ()


def record_exposure(study: Study, examiner: str, photo: str, what: str) -> None:
    if what not in (saw := seen_by(study, examiner, photo)):
        _exposures(study, examiner).put(photo, Exposure(saw=(*saw, what)))


def _exposures(study: Study, examiner: str) -> Records[Exposure]:
    return study.records(f"seen/{examiner}", Exposure)
