"""Finding the photos of a study that are one picture."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from napari_dental.errors import UserError
from napari_dental.imaging import CleanCopy, read_photo
from napari_dental.imaging.copying import same_pixels, stored_fingerprint
from napari_dental.imaging.likeness import (
    DETAIL_SIDE,
    FURTHEST_COPY,
    Grey,
    is_copy,
    layout,
)
from napari_dental.progress import Progress, in_threads, track
from napari_dental.study import Photo, Study
from napari_dental.study.near_copies import NameGroups

MOST_NEIGHBOURS = 32


class Pictures:
    """A study's photos by fingerprint. Teeth cut from a photo go with that photo."""

    def __init__(self, study: Study, progress: Progress) -> None:
        self._study = study
        self._by_fingerprint: dict[str, list[Photo]] = defaultdict(list)
        photos = [photo for photo in study.photos.all() if not photo.split_from]
        lacking = []
        for photo in photos:
            if photo.fingerprint:
                self.add(photo, photo.fingerprint)
            else:
                lacking.append(photo)
        doing = "Looking at the study's photos"
        fingerprints = in_threads(self._fingerprint, lacking, progress, doing)
        for photo, fingerprint in zip(lacking, fingerprints, strict=True):
            if fingerprint:
                self.add(photo, fingerprint)

    def add(self, photo: Photo, fingerprint: str) -> None:
        self._by_fingerprint[fingerprint].append(photo)

    def identical_to(self, copy: CleanCopy) -> Photo | None:
        """The study's photo with the very same pixels, even if its file is damaged."""
        for photo in self._by_fingerprint.get(copy.fingerprint, ()):
            if photo.shape != copy.shape:
                continue
            if not self._study.photos.is_whole(photo):
                return photo
            if same_pixels(self._study.photos.path(photo).read_bytes(), copy.content):
                return photo
        return None

    def record_near_copies(
        self, given: Collection[str], progress: Progress
    ) -> list[tuple[Photo, Photo]]:
        """Record the near-copies of the photos with the ids `given`.

        Returns each new pair, with the photo that was there first in front.
        """
        from scipy.spatial import KDTree

        photos: list[Photo] = []
        layouts = []
        for fingerprint, some in self._by_fingerprint.items():
            photos += some
            layouts += [layout(fingerprint) for _ in some]
        if len(photos) < 2:
            return []
        tree = KDTree(np.array(layouts))
        groups = NameGroups()
        for original, copy in self._study.photos.near_copies.pairs():
            groups.join(original, copy)

        pairs = []
        positions = [n for n, photo in enumerate(photos) if photo.id in given]
        for position in track(positions, progress, "Looking for copies"):
            _, nearest = tree.query(
                layouts[position], MOST_NEIGHBOURS, distance_upper_bound=FURTHEST_COPY
            )
            # The tree pads its answer with a position past the end.
            neighbours = [n for n in np.ravel(nearest).tolist() if n < len(photos)]
            for other in self._copies_among(photos, position, neighbours, groups):
                first, later = sorted((position, other))
                self._study.photos.near_copies.add(photos[first].id, photos[later].id)
                pairs.append((photos[first], photos[later]))
        return pairs

    def _copies_among(
        self,
        photos: Sequence[Photo],
        position: int,
        neighbours: Sequence[int],
        groups: NameGroups,
    ) -> list[int]:
        """Those of the neighbours that are newly found copies, and join its group.

        They come nearest first, so the first that is no copy ends the search. That
        keeps it quick when thousands of photos look alike.
        """
        photo = photos[position]
        copies = []
        for other in neighbours:
            neighbour = photos[other]
            if groups.leader(neighbour.id) == groups.leader(photo.id):
                continue
            try:
                if not is_copy(self._grey(photo), self._grey(neighbour)):
                    break
            except UserError:  # a damaged photo is compared once it is repaired
                continue
            groups.join(photo.id, neighbour.id)
            copies.append(other)
        return copies

    def _grey(self, photo: Photo) -> Grey:
        import cv2

        pixels = read_photo(self._study.photos.path(photo), DETAIL_SIDE)
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)

    def _fingerprint(self, photo: Photo) -> str | None:
        try:
            return stored_fingerprint(self._study.photos.path(photo))
        except UserError:
            return None
