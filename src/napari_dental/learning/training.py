"""Cross-validating a study's classifiers in both views, and storing the result."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from napari_dental.caries.batch import detect_study
from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.caries.features import prepare_for_measuring
from napari_dental.caries.looks import NO_GRADES
from napari_dental.caries.shape import SPECK
from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.core.estimate import Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking
from napari_dental.core.wording import count
from napari_dental.learning.comparison import (
    ClassifierComparison,
    DisputedTeeth,
    MethodInputs,
    compare_as_published,
    compare_end_to_end,
    possible_folds,
)
from napari_dental.learning.descriptions import Description, Teeth
from napari_dental.learning.too_few import TooFewTeeth
from napari_dental.metrics.headline import Range
from napari_dental.metrics.predictions import Metrics, Predictions
from napari_dental.metrics.scored_case import ScoredCase
from napari_dental.progress import Progress, in_threads, silent, track
from napari_dental.study import Photo, Study
from napari_dental.study.results import fingerprint
from napari_dental.study.storage.records import Records

OUR_SETTINGS = (
    "three of its settings are ours, as the paper does not give them: the contrast, "
    "the threshold and the smallest lesion"
)
"""To be said wherever the paper's pipeline is quoted."""
_DETECTED = "only caries that was detected by overlap, measured on the outlines of"
_UNLIKE_THE_PAPER = "where the paper used its threshold method"
AS_PUBLISHED_TEETH = {
    "network": f"{_DETECTED} napari-dental's network, {_UNLIKE_THE_PAPER}",
    "fine-tuned network": f"{_DETECTED} the fine-tuned network, {_UNLIKE_THE_PAPER}",
    "custom": f"{_DETECTED} a custom detector, {_UNLIKE_THE_PAPER}",
    "threshold": f"{_DETECTED} the paper's threshold method ({OUR_SETTINGS})",
    "reference": "caries only, measured on the reference's outlines, "
    f"{_UNLIKE_THE_PAPER}",
}
"""The teeth of the as-published view, by whose outlines it measures."""
TRAINING_SETTINGS = {"scale", "folds", "positive_class", "published_outlines", "seed"}
"""The protocol's settings on which a stored training depends."""


class Training(Frozen):
    """What `train` found, as it is stored in the study."""

    end_to_end: ClassifierComparison
    as_published: ClassifierComparison | None
    outlines: str
    """Whose the as-published view measures: a key of `AS_PUBLISHED_TEETH`."""
    dropped: dict[str, int]
    """How many teeth the as-published view leaves out, for each reason."""
    notes: list[str]
    teeth: Teeth

    @property
    def views(self) -> dict[str, ClassifierComparison]:
        """The views that could be computed, by title."""
        views = {"End to end": self.end_to_end}
        if self.as_published:
            views["As published"] = self.as_published
        return views

    @property
    def matrices(self) -> dict[str, Predictions]:
        """Every classifier's out-of-fold predictions in every view, by title."""
        matrices = {}
        for view_title, view in self.views.items():
            for title, result in view.by_title.items():
                matrices[matrix_title(title, view_title)] = result.predictions
        return matrices

    def describe(self, view: ClassifierComparison) -> str:
        """Which teeth and outlines a view has, and its positive class."""
        teeth = count(view.tooth_count, "tooth", "teeth")
        if view is self.end_to_end:
            which = (
                f"The {teeth} with an agreed grade, from the detector's outlines. One "
                "with no lesion found is called sound, and no tooth found is wrong."
            )
        else:
            selection = AS_PUBLISHED_TEETH[self.outlines]
            which = f"{teeth}: {selection}. {_describe_undersampling(view)}"
        return f"{which} {view.folds} folds. Positive class: {view.positive_class}."

    def as_json(self) -> dict[str, Any]:
        overall = self.end_to_end
        published = None
        if self.as_published:
            published = self._view_as_json(self.as_published) | {
                "outlines": self.outlines,
                "spread": self.as_published.spreads,
                "dropped": self.dropped,
            }
        headline: dict[str, Any] = {
            "photos": len(self.teeth.photos) + overall.disputed,
            "disputed": overall.disputed,
            "balanced_accuracy": dict(overall.ranges),
        }
        if overall.looks:
            no_figure = Estimate.undefined(NO_GRADES)
            no_range = Range(worst=no_figure, best=no_figure)
            headline["balanced_accuracy"]["detector"] = no_range
        return self._view_as_json(overall) | {
            "headline": headline,
            "paper": f"The pipeline of Duong et al. (2021); {OUR_SETTINGS}.",
            "saved": overall.best[0],
            "as_published": published,
        }

    def _view_as_json(self, view: ClassifierComparison) -> dict[str, Any]:
        models = {}
        for name, result in view.models.items():
            models[name] = dict(result.metrics) | {
                "errors": result.errors,
                "confusion": result.predictions.matrix().tolist(),
                "importance": result.importance,
            }
        if view.looks:
            no_figures = dict.fromkeys(
                Metrics.model_fields, Estimate.undefined(NO_GRADES)
            )
            models["detector"] = {
                **no_figures,
                "errors": None,
                "confusion": view.looks,
                "importance": {},
            }
        return {
            "models": models,
            "classes": view.classes,
            "positive_class": view.positive_class,
            "folds": view.folds,
            "tuned": view.tuned,
            "about": self.describe(view),
        }


def matrix_title(classifier: str, view: str) -> str:
    """What one classifier's confusion matrix in one view is called."""
    return f"{classifier}, {view.lower()}"


def _describe_undersampling(view: ClassifierComparison) -> str:
    spread = view.spreads["svm"]
    if spread.draws == 1:
        return "The two classes are of equal size."
    return (
        "The larger class was cut at random to the size of the smaller: afresh for "
        f"each fold's training, and {spread.draws} times for scoring. Each row is its "
        f"median draw; the SVM's accuracy ran from {spread.lowest:.1%} to "
        f"{spread.highest:.1%}."
    )


def graded_teeth(evaluation: DetectorEvaluation) -> tuple[list[ScoredCase], Teeth]:
    """The cases whose reference has a class, and their teeth without features."""
    cases = [case for case in evaluation.cases if case.reference.grade is not None]
    return cases, Teeth(
        classes=evaluation.study.scale.grouped().names,
        photos=[case.photo.id for case in cases],
        units=[case.photo.unit for case in cases],
        grades=[case.reference.grade or 0 for case in cases],
        descriptions=[Description(groups={})] * len(cases),
    )


def stored_training(evaluation: DetectorEvaluation) -> Training | None:
    """What `train` found, unless anything that it depends on has changed since."""
    return _store(evaluation).get("training")


def train(evaluation: DetectorEvaluation, progress: Progress = silent) -> Training:
    """Cross-validate the classifiers, unless that is already done."""
    store = _store(evaluation)
    stored = store.get("training")
    if stored:
        return stored
    protocol = evaluation.protocol
    cases, unmeasured = graded_teeth(evaluation)
    possible_folds(unmeasured, protocol.folds)  # refuse before the slow part
    photos = [case.photo for case in cases]
    inputs = _method_inputs(evaluation, photos, progress)
    teeth = unmeasured.with_changes(descriptions=inputs.descriptions)

    disputed = _disputed_teeth(evaluation, progress)
    end_to_end = compare_end_to_end(teeth, inputs, disputed, protocol, progress)

    carious, dropped = _as_published_teeth(evaluation, cases, teeth, progress)
    as_published = _as_published_view(evaluation, carious, progress)
    if as_published:
        cut = len(carious.photos) - as_published.tooth_count
        if cut:
            dropped["cut at random, to make the classes equal"] = cut

    outlines = _published_outlines(evaluation)
    notes = _end_to_end_notes(end_to_end) + _as_published_notes(as_published, outlines)
    training = Training(
        end_to_end=end_to_end,
        as_published=as_published,
        outlines=outlines,
        dropped=dropped,
        notes=notes,
        teeth=teeth,
    )
    store.put("training", training)
    return training


def _end_to_end_notes(view: ClassifierComparison) -> list[str]:
    notes = list(view.notes)
    if view.disputed:
        notes.append(
            f"The classifiers did not learn from {count(view.disputed, 'photo')} with "
            "no agreed grade yet, and their tables leave those out."
        )
    return notes


def _as_published_notes(view: ClassifierComparison | None, outlines: str) -> list[str]:
    if view:
        return [f"As published: {note}" for note in view.notes]
    needed = "outlined" if outlines == "reference" else "correctly detected"
    return [
        "There are too few carious teeth to repeat the test that Duong et al. "
        f"published: it needs {needed} teeth of two classes of caries, each from "
        "two patients or more."
    ]


def _store(evaluation: DetectorEvaluation) -> Records[Training]:
    """Where the training is kept, under a hash of all that it depends on."""
    cases = [
        fingerprint(
            case.photo.id, case.photo.unit, case.reference, case.correct_by_overlap
        )
        for case in evaluation.cases
    ]
    disputes = [
        (photo.id, photo.unit, grades) for photo, grades in _disputes(evaluation)
    ]
    settings = evaluation.protocol.model_dump(include=TRAINING_SETTINGS)
    classes = evaluation.study.scale.grouped().names
    result = evaluation.study.result(
        "training",
        SPECK,
        evaluation.detector.identity,
        settings,
        classes,
        cases,
        disputes,
    )
    return result.records(Training)


def _published_outlines(evaluation: DetectorEvaluation) -> str:
    """Whose outlines the as-published view measures: a key of `AS_PUBLISHED_TEETH`."""
    if evaluation.protocol.published_outlines == "reference":
        return "reference"
    return evaluation.description.kind


def _has_own_grade(evaluation: DetectorEvaluation) -> bool:
    """Whether the detector's own answer can be set beside the study's classes.

    The threshold method has no looks, and only says if there is caries.
    """
    if len(evaluation.study.scale.grouped().names) == 2:
        return True
    return any(each.probabilities for each in evaluation.detections.values())


def _disputes(evaluation: DetectorEvaluation) -> list[tuple[Photo, list[int]]]:
    """The photos with no agreed grade, each with the grades that it could be given."""
    photos = [dispute.photo for dispute in evaluation.disputes]
    photos += [case.photo for case in evaluation.cases if case.reference.grade is None]
    any_caries = range(1, len(evaluation.study.scale.grouped().names))
    disputes = []
    for photo in photos:
        grades: set[int] = set()
        for settlement in evaluation.references.settlements[photo.id]:
            if settlement.grade is None:
                grades.update(any_caries)
            else:
                grades.add(settlement.grade)
        disputes.append((photo, sorted(grades)))
    return disputes


def _disputed_teeth(
    evaluation: DetectorEvaluation, progress: Progress
) -> DisputedTeeth:
    disputes = _disputes(evaluation)
    photos = [photo for photo, _ in disputes]
    return DisputedTeeth(
        units=[photo.unit for photo in photos],
        possible_grades=[grades for _, grades in disputes],
        inputs=_method_inputs(evaluation, photos, progress),
    )


def _method_inputs(
    evaluation: DetectorEvaluation, photos: list[Photo], progress: Progress
) -> MethodInputs:
    """The photos as the study's detector and the threshold method see them."""
    study = evaluation.study
    detections = [evaluation.detections[photo.id] for photo in photos]
    descriptions = _describe(study, photos, detections, progress)
    thresholded = detect_study(study, ThresholdDetector(), photos, progress).by_photo
    by_threshold = [
        Description.of(thresholded.get(photo.id, Marking()))
        for photo in track(photos, progress, "Measuring")
    ]
    own_grades = detections if _has_own_grade(evaluation) else None
    return MethodInputs(descriptions, by_threshold, own_grades)


def _describe(
    study: Study, photos: list[Photo], markings: Sequence[Marking], progress: Progress
) -> list[Description]:
    """Each tooth's features. They need its photo decoded, so they are kept."""
    stored = study.result("descriptions", SPECK).records(Description)

    def describe(pair: tuple[Photo, Marking]) -> Description:
        photo, marking = pair
        if not marking.grade:
            return Description.of(marking)
        key = photo.id + fingerprint(photo.id, marking)  # so that erasing finds it
        description = stored.get(key)
        if not description:
            description = Description.of(marking, study.photos.path(photo))
            stored.put(key, description)
        return description

    pairs = list(zip(photos, markings, strict=True))
    return list(in_threads(describe, pairs, progress, "Measuring"))


def _as_published_teeth(
    evaluation: DetectorEvaluation,
    cases: list[ScoredCase],
    teeth: Teeth,
    progress: Progress,
) -> tuple[Teeth, Counter[str]]:
    """The correctly detected carious teeth, as in Duong et al.

    Also returns how many of the others there are, for each reason.
    """
    from_reference = _published_outlines(evaluation) == "reference"
    if from_reference:
        descriptions = _describe_reference(evaluation, cases, progress)
        teeth = teeth.with_changes(descriptions=descriptions)

    rows = []
    dropped: Counter[str] = Counter()
    for row, case in enumerate(cases):
        reason = _why_dropped(case, teeth.descriptions[row], from_reference)
        if reason:
            dropped[reason] += 1
        else:
            rows.append(row)
    kept = teeth.only(rows)
    without_sound_class = kept.with_changes(
        classes=kept.classes[1:], grades=[grade - 1 for grade in kept.grades]
    )
    return without_sound_class, dropped


def _describe_reference(
    evaluation: DetectorEvaluation, cases: list[ScoredCase], progress: Progress
) -> list[Description]:
    """Each tooth's features, measured on the reference's outlines."""
    study = evaluation.study
    reference = evaluation.references
    photos = [case.photo for case in cases]
    markings = prepare_for_measuring(
        study, photos, reference.by_photo, reference, progress
    )
    return _describe(study, photos, list(markings.values()), progress)


def _why_dropped(
    case: ScoredCase, description: Description, from_reference: bool
) -> str | None:
    """Why the as-published view leaves a tooth out; None if it does not."""
    if not case.positive:
        return "sound"
    if from_reference:
        return None if description.groups else "with no outline to measure"
    if case.correct_by_overlap is None:
        return "with no unclicked outline to check the detector by"
    if not case.correct_by_overlap:
        return "not detected by overlap"
    return None


def _as_published_view(
    evaluation: DetectorEvaluation, carious: Teeth, progress: Progress
) -> ClassifierComparison | None:
    """None where the carious teeth are too few to cross-validate."""
    detections = None
    if _published_outlines(evaluation) != "reference" and _has_own_grade(evaluation):
        detections = [evaluation.detections[photo] for photo in carious.photos]
    inputs = MethodInputs(carious.descriptions, detections=detections)
    try:
        return compare_as_published(carious, inputs, evaluation.protocol, progress)
    except TooFewTeeth:
        return None
