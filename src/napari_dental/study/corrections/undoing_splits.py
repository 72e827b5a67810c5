"""Taking back the split of a photo, found from the photo or from one of its teeth."""

from collections import defaultdict
from collections.abc import Iterable

from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.study.corrections.kinds import PhotoSplit
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import UNSIGNED, Signature
from napari_dental.study.history.undoing import undo
from napari_dental.study.photos import Photo
from napari_dental.study.rules.protocol import require_format_2


def effect_of_undoing_splits(study: Study, photos: Iterable[Photo]) -> str:
    """What `undo_splits` will do. It names no photo."""
    splits = _splits_of(study, photos)
    wholes = count(len(splits), "whole photo")
    teeth = count(sum(len(ids) for ids in splits.values()), "tooth", "teeth")
    return (
        f"The study has {wholes} again, in place of {teeth}. Any readings of the "
        "teeth are kept, and return if the split is redone in the history."
    )


def undo_splits(
    study: Study, photos: Iterable[Photo], signature: Signature = UNSIGNED
) -> None:
    """Undo every split that one of `photos` is the whole photo or a tooth of."""
    splits = _splits_of(study, photos)
    require_format_2(study.folder)
    for whole, teeth in splits.items():
        entries = []
        unrecorded = set(teeth)
        for entry, split in study.history.entries_in_force(PhotoSplit):
            if whole in split.photos:
                entries.append(entry)
                unrecorded -= split.teeth
        if unrecorded:  # as in format 1
            teeth_by_photo = {whole: tuple(sorted(unrecorded))}
            split = PhotoSplit(photos=teeth_by_photo, recorded_later=True)
            entries.append(study.history.record(split, Signature(who=signature.who)))
        for entry in entries:
            undo(study, entry, signature)


def _splits_of(study: Study, photos: Iterable[Photo]) -> dict[str, list[str]]:
    """The ids of the teeth, by the id of each whole photo."""
    wholes = {photo.split_from or photo.id for photo in photos}
    splits = defaultdict(list)
    for photo in study.photos.all():
        if photo.split_from and photo.split_from in wholes:
            splits[photo.split_from].append(photo.id)
    if not splits:
        raise UserError(
            "There is no split to undo; choose a photo that was split, or one of its "
            "teeth."
        )
    return splits
