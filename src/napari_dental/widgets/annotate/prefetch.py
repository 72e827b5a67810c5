"""Decoding the photos either side of the present one before they are asked for."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from napari_dental.imaging import Pixels
from napari_dental.study import Photo, Study
from napari_dental.widgets.common.canvas import pyramid


class Prefetcher:
    def __init__(self, study: Study) -> None:
        self._study, self._thread = study, ThreadPoolExecutor(1)
        self._ready: dict[str, Future[list[Pixels]]] = {}

    def fetch(self, photo: Photo) -> Future[list[Pixels]]:
        if photo.id not in self._ready:
            self._ready[photo.id] = self._thread.submit(
                lambda: pyramid(self._study.photos.pixels(photo))
            )
        return self._ready[photo.id]

    def hold(self, photos: Sequence[Photo]) -> None:
        """Have these ready, and let all others go."""
        for id in self._ready.keys() - {photo.id for photo in photos}:
            del self._ready[id]
        for photo in photos:
            self.fetch(photo)
