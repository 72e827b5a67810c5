"""The panel's queue, and what the panel can do about a photo."""

from napari_dental.study import Study
from napari_dental.study.decisions import Minute, Minutes


def refer(study: Study, photo: str, who: str, why: str, *, after_detector: bool) -> None:
    """Put a photo in the panel's queue. Any later decision on it inherits `after_detector`."""
    Minutes(study).add(Minute(photo=photo, act="referred", who=who, why=why, after_detector=after_detector))
