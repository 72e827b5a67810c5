"""What the Review step reads as it comes into view. Too slow for the GUI thread."""

from typing import NamedTuple

from napari_dental.progress import Progress
from napari_dental.report.review import Review
from napari_dental.study import Photo, Study
from napari_dental.study.saved_results import SavedResult
from napari_dental.study.tags import Tag, Tags


class LoadedReview(NamedTuple):
    """A review with its photos and tags. The dicts are by photo id."""

    review: Review
    photos: dict[str, Photo]
    tags: Tags
    tagged: dict[str, Tag]
    causes_for_other_models: dict[str, str]


def load_review(study: Study, progress: Progress) -> LoadedReview | str:
    """The study's review, or with no photo to score, why each is left out."""
    review = _saved_or_made_review(study, progress)
    if isinstance(review, str):
        return review
    tags = Tags(study, review.model_identity)
    return LoadedReview(
        review=review,
        photos={photo.id: photo for photo in study.photos.all()},
        tags=tags,
        tagged=tags.all(),
        causes_for_other_models=tags.of_other_detectors(),
    )


def _saved_or_made_review(study: Study, progress: Progress) -> Review | str:
    saved = SavedResult(study, "review", Review, ignoring=("tags",))
    review = saved.get()
    if review is not None:
        return review
    # Only here, as the models are slow to load.
    from napari_dental.metrics.evaluation import NothingToScore
    from napari_dental.report.evaluation import evaluate_study
    from napari_dental.report.review_making import make_review
    from napari_dental.widgets.common.stored_results import look_up_results

    try:
        evaluation = evaluate_study(study, progress)
    except NothingToScore as nothing:
        return nothing.omissions
    results = look_up_results(evaluation)
    assert not isinstance(results, str)
    review = make_review(evaluation, results.matrices, progress)
    if not evaluation.unreadable:  # such a photo may yet arrive
        saved.put(review)
    return review
