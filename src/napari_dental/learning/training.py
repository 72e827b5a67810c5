"""Training and judging a study's classifiers, in both views. The result is kept in the study."""

from collections import Counter
from typing import Any

import numpy as np

from napari_dental.caries.batch import detect_study
from napari_dental.caries.evaluation import Evaluation
from napari_dental.caries.features import with_teeth
from napari_dental.caries.predictions import Predictions
from napari_dental.caries.scoring import Scored
from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.frozen import Frozen
from napari_dental.learning.comparison import (
    TITLES,
    Comparison,
    TooFewTeeth,
    compare,
    possible_folds,
)
from napari_dental.learning.descriptions import Description, Teeth
from napari_dental.marking import Marking
from napari_dental.progress import Progress, in_threads, silent, track
from napari_dental.study.files import Records
from napari_dental.study.results import fingerprint
from napari_dental.wording import count

VIEWS = {"end_to_end": "End to end", "as_published": "As published"}
PUBLISHED = {
    "detector": "correctly detected caries only",
    "reference": "caries only, from the reference's outlines",
}
SETTINGS = {"scale", "folds", "positive_class", "published_outlines", "seed"}


class Training(Frozen):
    end_to_end: Comparison
    as_published: Comparison | None
    outlines: str
    """Whose the as-published view measures."""
    dropped: dict[str, int]
    """How many teeth the as-published view leaves out, for each reason."""
    notes: list[str]
    teeth: Teeth
    """With `end_to_end.best`, this is the saved classifier: fitting it again takes a moment."""

    @property
    def views(self) -> dict[str, Comparison]:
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

    def describe(self, view: Comparison) -> str:
        """Which teeth a view has, and its positive class."""
        teeth = count(len(view.models["majority"].predictions.photos), "tooth", "teeth")
        which = (
            f"All {teeth}, from the detector's outlines; one with no lesion found is called sound."
            if view is self.end_to_end
            else f"{teeth}: {PUBLISHED[self.outlines]}, with the larger class cut to the size of the smaller."
        )
        return f"{which} {view.folds} folds, by patient. Positive class: {view.positive_class}."

    def as_json(self) -> dict[str, Any]:
        def view(comparison: Comparison) -> dict[str, Any]:
            models = {
                name: dict(model.metrics)
                | {
                    "errors": model.errors,
                    "confusion": model.predictions.matrix().tolist(),
                }
                | {"importance": model.importance}
                for name, model in comparison.models.items()
            }
            return {
                "models": models,
                "classes": comparison.classes,
                "positive_class": comparison.positive_class,
                "folds": comparison.folds,
            }

        published = self.as_published and view(self.as_published)
        return view(self.end_to_end) | {
            "saved": self.end_to_end.best[0],
            "as_published": published,
        }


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
    if stored := stored_training(evaluation):
        return stored
    study, protocol = evaluation.study, evaluation.protocol
    cases, bare = graded_teeth(evaluation)
    possible_folds(bare, protocol.folds)  # refuse before the slow part
    teeth = bare.but(
        descriptions=_describe(
            evaluation, cases, [case.answer for case in cases], progress
        )
    )
    found = detect_study(
        study, ThresholdDetector(), [case.photo for case in cases], progress
    ).by_photo
    five = [
        Description.of(found.get(id, Marking()))
        for id in track(bare.photos, progress, "Measuring")
    ]
    end_to_end = compare(teeth, protocol, progress, paper=bare.but(descriptions=five))
    notes = [
        f"The classifier kept for new photos: {TITLES[end_to_end.best[0]]}.",
        *end_to_end.notes,
    ]
    if tied := len(evaluation.cases) - len(cases):
        notes.append(
            f"Also left out of the classifiers: {count(tied, 'photo')} with a tie on class."
        )
    published, dropped = _published(evaluation, cases, teeth, progress)
    try:
        as_published = compare(published, protocol, progress)
        notes += [f"As published: {note}" for note in as_published.notes]
    except TooFewTeeth:
        as_published = None
        notes.append(
            "There is no as-published view: it needs correctly detected non-cavitated and cavitated teeth, "
            "each from two patients or more."
        )
    training = Training(
        end_to_end=end_to_end,
        as_published=as_published,
        outlines=protocol.published_outlines,
        dropped=dropped,
        notes=notes,
        teeth=teeth,
    )
    _store(evaluation).put("training", training)
    return training


def _store(evaluation: Evaluation) -> Records[Training]:
    cases = [
        fingerprint(c.photo.id, c.photo.unit, c.reference, c.correct)
        for c in evaluation.cases
    ]
    settings = evaluation.protocol.model_dump(include=SETTINGS)
    return evaluation.study.result(
        "training", evaluation.detector.identity, settings, cases
    ).records(Training)


def _describe(
    evaluation: Evaluation,
    cases: list[Scored],
    markings: list[Marking],
    progress: Progress,
) -> list[Description]:
    """Each tooth's features. They need its photo decoded, so they are kept."""
    study = evaluation.study
    stored = study.result("descriptions").records(Description)

    def describe(pair: tuple[Scored, Marking]) -> Description:
        case, marking = pair
        if not marking.grade:
            return Description.of(marking)
        if not (description := stored.get(key := fingerprint(case.photo.id, marking))):
            stored.put(
                key,
                description := Description.of(marking, study.photos.path(case.photo)),
            )
        return description

    return list(
        in_threads(
            describe, list(zip(cases, markings, strict=True)), progress, "Measuring"
        )
    )


def _published(
    evaluation: Evaluation, cases: list[Scored], teeth: Teeth, progress: Progress
) -> tuple[Teeth, dict[str, int]]:
    """As in Duong et al.: the correctly detected carious teeth, with the larger class cut at random."""
    if evaluation.protocol.published_outlines == "reference":
        reference = evaluation.references
        drawn = with_teeth(
            evaluation.study,
            [c.photo for c in cases],
            reference.by_photo,
            reference,
            progress,
        )
        teeth = teeth.but(
            descriptions=_describe(evaluation, cases, list(drawn.values()), progress)
        )
        usable = [bool(description.groups) for description in teeth.descriptions]
        unusable = "with no outline to measure"
    else:
        usable, unusable = (
            [bool(case.correct) for case in cases],
            "not correctly detected",
        )
    rng = np.random.default_rng(evaluation.protocol.seed)
    classes = [
        rng.permutation(np.flatnonzero(np.equal(teeth.grades, grade) & usable))
        for grade in (1, 2)
    ]
    kept = teeth.only(
        sorted(row for rows in classes for row in rows[: min(map(len, classes))])
    )
    sound, usable_caries = teeth.grades.count(0), sum(map(len, classes))
    dropped = {
        "sound": sound,
        unusable: len(cases) - sound - usable_caries,
        "cut at random, to make the classes equal": usable_caries - len(kept.photos),
    }
    return kept.but(
        classes=teeth.classes[1:], grades=[grade - 1 for grade in kept.grades]
    ), +Counter(dropped)
