"""Leaving photos out of queues, rounds, packs and results, and bringing them back."""

from collections.abc import Iterable

from napari_dental.errors import UserError
from napari_dental.study.corrections.kinds import PhotosBroughtBack, PhotosExcluded
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import UNSIGNED, Signature
from napari_dental.study.photos import Photo


def exclude_photos(
    study: Study, photos: Iterable[Photo], signature: Signature
) -> list[Photo]:
    """Exclude photos for the signature's reason, and return those that it affects.

    Their files and readings are kept. Teeth that were cut from one go with it, and a
    photo that is excluded already takes the new reason.
    """
    reason = signature.why.strip()
    if not reason:
        raise UserError("Say why the photos are excluded; the report gives the reason.")
    reasons = study.exclusions()
    changing = [
        photo
        for photo in _with_their_teeth(study, photos)
        if reasons.get(photo.id) != reason
    ]
    if changing:
        ids = tuple(photo.id for photo in changing)
        study.history.record(PhotosExcluded(photos=ids), signature)
    return changing


def bring_back_photos(
    study: Study, photos: Iterable[Photo], signature: Signature = UNSIGNED
) -> list[Photo]:
    """Let excluded photos count again, with their readings, and return them."""
    reasons = study.exclusions()
    changing = [
        photo for photo in _with_their_teeth(study, photos) if photo.id in reasons
    ]
    if changing:
        ids = tuple(photo.id for photo in changing)
        study.history.record(PhotosBroughtBack(photos=ids), signature)
    return changing


def _with_their_teeth(study: Study, photos: Iterable[Photo]) -> list[Photo]:
    ids = {photo.id for photo in photos}
    return [
        photo
        for photo in study.photos.all()
        if photo.id in ids or photo.split_from in ids
    ]
