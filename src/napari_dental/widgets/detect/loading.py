"""What the Detect step shows in the wide area. Too slow for the GUI thread."""

from typing import NamedTuple

from napari_dental.caries.batch import awaiting_detection
from napari_dental.progress import Progress
from napari_dental.report.drawn import DrawnPage, draw_page
from napari_dental.study import Study
from napari_dental.study.saved_results import SavedResult


class DetectionResults(NamedTuple):
    """A page of results, or what stands in its way."""

    photos: int
    undetected: int
    page: DrawnPage | None = None
    why_unscored: str | None = None
    """If no photo has a reference, why each is left out."""


def load_results(
    study: Study, progress: Progress, *, may_detect: bool = False
) -> DetectionResults:
    """Score the detector. Unless it `may_detect`, only if every photo is detected."""
    saved = SavedResult(study, "detect", DrawnPage, ignoring=("tags",))
    photos = len(study.cases())
    page = saved.get()
    if page is not None:
        return DetectionResults(photos, undetected=0, page=page)
    undetected = len(awaiting_detection(study))
    if undetected and not may_detect:
        return DetectionResults(photos, undetected)

    # Only here, as matplotlib and the statistics are slow to load.
    from napari_dental.caries.evaluation import evaluate
    from napari_dental.caries.peers import beside_examiners
    from napari_dental.metrics.evaluation import NothingToScore
    from napari_dental.report.detection_page import detection_page_parts

    try:
        evaluation = evaluate(study, progress=progress)
    except NothingToScore as nothing:
        return DetectionResults(photos, undetected, why_unscored=nothing.omissions)
    peers = beside_examiners(evaluation, progress)
    page = draw_page(detection_page_parts(evaluation, peers), progress)
    if not undetected:  # an unreadable photo may yet arrive
        saved.put(page)
    return DetectionResults(photos, undetected, page)
