"""Training and judging a study's classifiers, in both views. The result is kept in the study."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from napari_dental.caries.batch import detect_study
from napari_dental.caries.detection import Detection
from napari_dental.caries.evaluation import Evaluation
from napari_dental.caries.features import measurable
from napari_dental.caries.scoring import Scored
from napari_dental.caries.shape import SPECK
from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.core.frozen import Frozen
from napari_dental.core.marking import Marking
from napari_dental.core.wording import count
from napari_dental.learning.comparison import (
    TITLES,
    ClassifierComparison,
    Disputed,
    Evidence,
    TooFewTeeth,
    compare_as_published,
    compare_end_to_end,
    possible_folds,
)
from napari_dental.learning.descriptions import Description, Teeth
from napari_dental.metrics.predictions import Predictions
from napari_dental.progress import Progress, in_threads, silent, track
from napari_dental.study import Photo, Study
from napari_dental.study.files import Records
from napari_dental.study.results import fingerprint

VIEWS = {"end_to_end": "End to end", "as_published": "As published"}
OUR_SETTINGS = (
    "three of its settings are ours, as the paper does not give them: the contrast, "
    "the threshold and the smallest lesion"
)
"""To be said wherever the paper's pipeline is quoted."""
_DETECTED = "correctly detected caries only, measured on the outlines of"
_UNLIKE_THE_PAPER = "where the paper used its threshold method"
PUBLISHED = {
    "network": f"{_DETECTED} napari-dental's network, {_UNLIKE_THE_PAPER}",
    "fine-tuned network": f"{_DETECTED} the fine-tuned network, {_UNLIKE_THE_PAPER}",
    "custom": f"{_DETECTED} a custom detector, {_UNLIKE_THE_PAPER}",
    "threshold": f"{_DETECTED} the paper's threshold method ({OUR_SETTINGS})",
    "reference": "caries only, measured on the reference's outlines, "
    f"{_UNLIKE_THE_PAPER}",
}
"""The teeth of the as-published view, by whose outlines it measures."""
SETTINGS = {"scale", "folds", "positive_class", "published_outlines", "seed"}


class Training(Frozen):
    end_to_end: ClassifierComparison
    as_published: ClassifierComparison | None
    outlines: str
    """Whose the as-published view measures: a key of `PUBLISHED`."""
    dropped: dict[str, int]
    """How many teeth the as-published view leaves out, for each reason."""
    notes: list[str]
    teeth: Teeth
    """With `end_to_end.best`, this is the saved classifier: fitting it again takes a moment."""

    @property
    def views(self) -> dict[str, ClassifierComparison]:
        """Those that could be computed, by title."""
        return {
            title: view
            for name, title in VIEWS.items()
            if (view := getattr(self, name))
        }

    @property
    def matrices(self) -> dict[str, Predictions]:
        """Every classifier's out-of-fold predictions in every view, by title."""
        return {
            f"{name}, {title.lower()}": model.predictions
            for title, view in self.views.items()
            for name, model in view.by_title.items()
        }

    def describe(self, view: ClassifierComparison) -> str:
        """Which teeth and outlines a view has, and its positive class."""
        teeth = count(len(view.models["majority"].predictions.photos), "tooth", "teeth")
        if view is self.end_to_end:
            which = (
                f"The {teeth} with an agreed grade, from the detector's outlines. One "
                "with no lesion found is called sound, and no tooth found is wrong."
            )
        else:
            which = f"{teeth}: {PUBLISHED[self.outlines]}. {_undersampling(view)}"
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
        headline = {
            "photos": len(self.teeth.photos) + overall.disputed,
            "disputed": overall.disputed,
            "balanced_accuracy": overall.ranges,
        }
        return self._view_as_json(overall) | {
            "headline": headline,
            "paper": f"The pipeline of Duong et al. (2021); {OUR_SETTINGS}.",
            "saved": overall.best[0],
            "as_published": published,
        }

    def _view_as_json(self, view: ClassifierComparison) -> dict[str, Any]:
        models = {
            name: dict(model.metrics)
            | {
                "errors": model.errors,
                "confusion": model.predictions.matrix().tolist(),
                "importance": model.importance,
            }
            for name, model in view.models.items()
        }
        return {
            "models": models,
            "classes": view.classes,
            "positive_class": view.positive_class,
            "folds": view.folds,
            "tuned": view.tuned,
            "about": self.describe(view),
        }


def _undersampling(view: ClassifierComparison) -> str:
    spread = view.spreads["svm"]
    if spread.draws == 1:
        return "The two classes are of equal size."
    return (
        "The larger class was cut at random to the size of the smaller: afresh for "
        f"each fold's training, and {spread.draws} times for scoring. Each row is its "
        f"median draw; the SVM's accuracy ran from {spread.lowest:.1%} to "
        f"{spread.highest:.1%}."
    )


def graded_teeth(evaluation: Evaluation) -> tuple[list[Scored], Teeth]:
    """The cases whose reference has a class, and their table, as yet without features."""
    cases = [case for case in evaluation.cases if case.reference.grade is not None]
    return cases, Teeth(
        classes=evaluation.study.scale.merged.names,
        photos=[case.photo.id for case in cases],
        units=[case.photo.unit for case in cases],
        grades=[case.reference.grade or 0 for case in cases],
        descriptions=[Description(groups={})] * len(cases),
    )


def stored_training(evaluation: Evaluation) -> Training | None:
    """What `train` found, unless anything that it depends on has changed since."""
    return _store(evaluation).get("training")


def train(evaluation: Evaluation, progress: Progress = silent) -> Training:
    """Cross-validate the classifiers, unless that is already done."""
    store = _store(evaluation)
    stored = store.get("training")
    if stored:
        return stored
    protocol = evaluation.protocol
    cases, bare = graded_teeth(evaluation)
    possible_folds(bare, protocol.folds)  # refuse before the slow part
    evidence = _evidence(evaluation, [case.photo for case in cases], progress)
    teeth = bare.with_changes(descriptions=evidence.descriptions)

    disputes = _disputes(evaluation)
    disputed = Disputed(
        units=[photo.unit for photo, _ in disputes],
        possible_grades=[grades for _, grades in disputes],
        evidence=_evidence(evaluation, [photo for photo, _ in disputes], progress),
    )
    end_to_end = compare_end_to_end(teeth, evidence, disputed, protocol, progress)
    notes = [
        f"The classifier kept for new photos: {TITLES[end_to_end.best[0]]}.",
        *end_to_end.notes,
    ]
    if disputes:
        notes.append(
            "With no agreed grade yet, so in the classifiers' ranges but not in their "
            f"training or tables: {count(len(disputes), 'photo')}."
        )

    carious, seen, dropped = _published(evaluation, cases, teeth, progress)
    as_published = None
    with suppress(TooFewTeeth):
        as_published = compare_as_published(carious, seen, protocol, progress)
    if as_published is None:
        which = (
            "outlined" if _outlines(evaluation) == "reference" else "correctly detected"
        )
        notes.append(
            f"There is no as-published view: it needs {which} non-cavitated "
            "and cavitated teeth, each from two patients or more."
        )
    else:
        notes += [f"As published: {note}" for note in as_published.notes]
        drawn = len(as_published.models["svm"].predictions.photos)
        dropped["cut at random, to make the classes equal"] = (
            len(carious.photos) - drawn
        )
    training = Training(
        end_to_end=end_to_end,
        as_published=as_published,
        outlines=_outlines(evaluation),
        dropped={reason: number for reason, number in dropped.items() if number},
        notes=notes,
        teeth=teeth,
    )
    store.put("training", training)
    return training


def _store(evaluation: Evaluation) -> Records[Training]:
    cases = [
        fingerprint(c.photo.id, c.photo.unit, c.reference, c.correct)
        for c in evaluation.cases
    ]
    disputes = [(p.id, p.unit, grades) for p, grades in _disputes(evaluation)]
    settings = evaluation.protocol.model_dump(include=SETTINGS)
    return evaluation.study.result(
        "training", SPECK, evaluation.detector.identity, settings, cases, disputes
    ).records(Training)


def _outlines(evaluation: Evaluation) -> str:
    if evaluation.protocol.published_outlines == "reference":
        return "reference"
    return evaluation.description.kind


def _has_own_grade(evaluation: Evaluation) -> bool:
    """The threshold method has no probabilities, and only says if there is caries."""
    if len(evaluation.study.scale.merged.names) == 2:
        return True
    return any(each.probabilities for each in evaluation.detections.values())


def _disputes(evaluation: Evaluation) -> list[tuple[Photo, list[int]]]:
    """The photos with no agreed grade, each with the grades that it could be given."""
    photos = [dispute.photo for dispute in evaluation.disputes]
    photos += [case.photo for case in evaluation.cases if case.reference.grade is None]
    any_caries = range(1, len(evaluation.study.scale.merged.names))
    disputes = []
    for photo in photos:
        grades: set[int] = set()
        for settlement in evaluation.references.settlements[photo.id]:
            grades.update(
                any_caries if settlement.grade is None else [settlement.grade]
            )
        disputes.append((photo, sorted(grades)))
    return disputes


def _evidence(
    evaluation: Evaluation, photos: list[Photo], progress: Progress
) -> Evidence:
    """The photos as the study's detector and the threshold method see them."""
    study = evaluation.study
    detections = [evaluation.detections[photo.id] for photo in photos]
    descriptions = _describe(study, photos, detections, progress)
    found = detect_study(study, ThresholdDetector(), photos, progress).by_photo
    by_threshold = [
        Description.of(found.get(photo.id, Marking()))
        for photo in track(photos, progress, "Measuring")
    ]
    own_grades = detections if _has_own_grade(evaluation) else None
    return Evidence(descriptions, by_threshold, own_grades)


def _describe(
    study: Study, photos: list[Photo], markings: Sequence[Marking], progress: Progress
) -> list[Description]:
    """Each tooth's features. They need its photo decoded, so they are kept."""
    stored = study.result("descriptions", SPECK).records(Description)

    def describe(pair: tuple[Photo, Marking]) -> Description:
        photo, marking = pair
        if not marking.grade:
            return Description.of(marking)
        key = fingerprint(photo.id, marking)
        description = stored.get(key)
        if not description:
            description = Description.of(marking, study.photos.path(photo))
            stored.put(key, description)
        return description

    pairs = list(zip(photos, markings, strict=True))
    return list(in_threads(describe, pairs, progress, "Measuring"))


def _published(
    evaluation: Evaluation, cases: list[Scored], teeth: Teeth, progress: Progress
) -> tuple[Teeth, Evidence, dict[str, int]]:
    """As in Duong et al.: the correctly detected carious teeth.

    Also returns how many of the others there are, for each reason.
    """
    study = evaluation.study
    outlines = _outlines(evaluation)
    if outlines == "reference":
        photos = [case.photo for case in cases]
        reference = evaluation.references
        drawn = measurable(study, photos, reference.by_photo, reference, progress)
        descriptions = _describe(study, photos, list(drawn.values()), progress)
        teeth = teeth.with_changes(descriptions=descriptions)

    rows = []
    dropped: Counter[str] = Counter()
    for row, (case, description) in enumerate(
        zip(cases, teeth.descriptions, strict=True)
    ):
        if not case.carious:
            dropped["sound"] += 1
        elif outlines == "reference" and not description.groups:
            dropped["with no outline to measure"] += 1
        elif outlines != "reference" and case.correct is None:
            dropped["with no hand-drawn outline to check the detector by"] += 1
        elif outlines != "reference" and not case.correct:
            dropped["not correctly detected"] += 1
        else:
            rows.append(row)
    kept = teeth.only(rows)
    carious = kept.with_changes(
        classes=teeth.classes[1:], grades=[grade - 1 for grade in kept.grades]
    )
    detections: list[Detection] | None = None
    if outlines != "reference" and _has_own_grade(evaluation):
        detections = [evaluation.detections[photo] for photo in carious.photos]
    return carious, Evidence(carious.descriptions, detections=detections), dropped
