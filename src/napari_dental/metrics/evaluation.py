"""Any model's answers, scored against a study's references."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from napari_dental.agreement.reference import References
from napari_dental.core.answer import Answer
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.core.scale import Grouping
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.metrics.grade_accuracy import GradeAccuracy, every_grade
from napari_dental.metrics.headline import Headline
from napari_dental.metrics.lesions import LesionFigures, lesion_figures
from napari_dental.metrics.loaded_references import LoadedReferences
from napari_dental.metrics.looks import LooksTable, count_looks
from napari_dental.metrics.model import Model
from napari_dental.metrics.model_answers import ModelAnswers
from napari_dental.metrics.outcomes import (
    Outcome,
    OutcomeMatrix,
    count_outcomes,
    outcome_of,
)
from napari_dental.metrics.outline_accuracy import (
    CUT_OFFS,
    AgainstClicked,
    against_clicked,
    overlaps,
)
from napari_dental.metrics.overlap_rule import OVERLAP_NAMES, two_by_two_by_overlap
from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import OpenDispute, Rule, ScoredCase
from napari_dental.metrics.scoring import (
    can_be_scored,
    has_outlines,
    on_grades_alone,
    presence_classes,
    score_answers,
)
from napari_dental.metrics.two_by_two import TwoByTwo
from napari_dental.progress import Progress, silent
from napari_dental.study import Photo, Protocol, Study

GENERATED = "generated, and so for training only"
OWN_DRAFT = "with a reference that began as its own draft"


class GradeSensitivity(NamedTuple):
    """The sensitivity on the teeth of one class, by each rule."""

    overlap: Estimate
    presence: Estimate


@dataclass(frozen=True, kw_only=True)
class ModelEvaluation:
    """A model scored by presence, and by overlap and grade as far as it gives those.

    `headline` counts the open disputes too. All other figures are of `cases` alone.
    """

    model: Model
    protocol: Protocol
    """As it stood when the photos were scored."""
    loaded: LoadedReferences
    references: References
    """Its `left_out` also has the photos that the model could not be scored on."""
    answers: ModelAnswers[Answer]
    cases: Sequence[ScoredCase]
    disputes: Sequence[OpenDispute]
    """These photos have no reference yet, and so are not among `cases`."""

    @classmethod
    def of(
        cls,
        model: Model,
        photos: Sequence[Photo] | None = None,
        progress: Progress = silent,
        loaded: LoadedReferences | None = None,
        *,
        on_own_drafts: bool = False,
    ) -> Self:
        """Score a model, by default on all the study's cases.

        A reference that began as the model's draft is left out. `on_own_drafts` keeps
        those, to see how well a model has learnt its labels.

        Raises `NothingToScore` if no photo has both a reference and an answer.
        """
        study = model.study
        if loaded is None:
            loaded = LoadedReferences(study, progress)
        references = loaded.without()
        if photos is None:
            photos = [case.photo for case in loaded.cases.all]
        drafted = set() if on_own_drafts else loaded.drafted_by(model)
        unfair = {}
        for photo in photos:
            if photo.generated and study.kind.generated_photos_only_train:
                unfair[photo.id] = GENERATED
            elif photo.id in drafted and can_be_scored(photo, references):
                unfair[photo.id] = OWN_DRAFT
        photos = [
            photo
            for photo in photos
            if can_be_scored(photo, references) and photo.id not in unfair
        ]

        answers = model.answers(photos, progress) if photos else ModelAnswers[Answer]()
        if not has_outlines(answers.by_photo.values(), study.scale):
            references = on_grades_alone(references, study.scale)
        unscored = answers.unscored()
        left_out = references.left_out | unfair | unscored
        references = replace(references, left_out=left_out)
        photos = [photo for photo in photos if photo.id not in unscored]
        cases, disputes = score_answers(study, photos, references, answers.by_photo)
        if not cases:
            raise NothingToScore(model, references)
        return cls(
            model=model,
            protocol=study.protocol,
            loaded=loaded,
            references=references,
            answers=answers,
            cases=cases,
            disputes=disputes,
        )

    @property
    def study(self) -> Study:
        return self.model.study

    @property
    def unreadable(self) -> list[str]:
        """Sentences that hold paths, so they are for the user and not the report."""
        return list(self.answers.unreadable.values())

    @cached_property
    def classes(self) -> tuple[str, str]:
        """The names of the negative and the positive class."""
        return presence_classes(self.study.scale)

    @cached_property
    def has_outlines(self) -> bool:
        return has_outlines(self.answers.by_photo.values(), self.study.scale)

    @property
    def has_probabilities(self) -> bool:
        """Whether every answer has one. A curve of only some would mislead."""
        answered = [case for case in self.cases if case.answered]
        return bool(answered) and all(each.probability is not None for each in answered)

    # The headline

    @property
    def leading_rule(self) -> Rule:
        """Presence, unless every reference has an outline that was not clicked.

        The lesions that nobody outlined tend to be the hard ones, so the overlap
        figures on the rest would flatter.
        """
        return "presence" if self.without_outline else "overlap"

    @property
    def leading(self) -> TwoByTwo:
        """The settled photos, by the headline's rule."""
        return self.by_overlap if self.leading_rule == "overlap" else self.by_presence

    @cached_property
    def headline(self) -> Headline:
        return Headline.of(
            self.cases, self.disputes, self.leading_rule, self.protocol.seed
        )

    @cached_property
    def headline_by_presence(self) -> Headline:
        """On the same photos. Alone, a headline by overlap hides what was found."""
        if self.leading_rule == "presence":
            return self.headline
        return Headline.of(self.cases, self.disputes, "presence", self.protocol.seed)

    @property
    def headline_cases(self) -> list[ScoredCase]:
        """One case for each photo of the headline, to count photos and answers by.

        A disputed photo comes with just one of the references that it could get.
        """
        disputed = [dispute.settlements[0] for dispute in self.disputes]
        return [*self.cases, *disputed]

    def compute_main_figures(self) -> list[object]:
        """Compute and keep the slow figures that the dock shows, and return them."""
        return [self.headline, self.by_presence, self.matrices, self.clicked]

    # By presence

    @cached_property
    def by_presence(self) -> TwoByTwo:
        return TwoByTwo.by_presence(self.cases, self.classes, self.protocol.seed)

    @property
    def auc(self) -> Estimate:
        if not self.has_probabilities:
            return Estimate.undefined("the model gives no probabilities")
        return self.by_presence.metrics.auc

    @property
    def auc_where_answered(self) -> Estimate | None:
        """Without the unanswered photos, which `auc` ranks as wrong; None if none."""
        if not self.where_answered:
            return None
        return self.where_answered.metrics.auc if self.has_probabilities else self.auc

    @cached_property
    def where_answered(self) -> TwoByTwo | None:
        """By presence on the answered photos alone, if the model passed some over."""
        answered = [case for case in self.cases if case.answered]
        if len(answered) in (0, len(self.cases)):
            return None
        return TwoByTwo.by_presence(answered, self.classes, self.protocol.seed)

    @cached_property
    def by_grade(self) -> dict[str, GradeSensitivity]:
        """The sensitivity for each positive class of the reference, by its name."""
        names = self.study.scale.grouped().names
        return {
            names[grade]: self._sensitivity_for(grade) for grade in range(1, len(names))
        }

    @cached_property
    def with_class_tied(self) -> GradeSensitivity | None:
        """The same for the positive teeth that have no agreed class, if any."""
        sensitivity = self._sensitivity_for(None)
        return sensitivity if sensitivity.presence.n else None

    def _sensitivity_for(self, grade: int | None) -> GradeSensitivity:
        cases = self.cases
        of_grade = np.array([case.reference.grade == grade for case in cases])
        outlined = np.array([case.correct_by_overlap is not None for case in cases])
        correct = [bool(case.correct_by_overlap) for case in cases]
        found = [case.called_positive for case in cases]
        proportion = self._bootstrap.proportion
        return GradeSensitivity(
            overlap=proportion(
                correct, of_grade & outlined, f"none has an {self.outline_name}"
            ),
            presence=proportion(found, of_grade, "there is no such photo"),
        )

    # By overlap

    @property
    def overlap_rule(self) -> str:
        """The rule in words, such as "overlap (Dice) above 60%"."""
        measure = OVERLAP_NAMES[self.protocol.overlap]
        return f"overlap ({measure}) above {100 * self.protocol.overlap_above:g}%"

    @property
    def outline_name(self) -> str:
        """What the overlap is measured against, to follow "an" or "no".

        Never "hand-drawn": nobody knows how an imported outline was made.
        """
        return "outline other than a clicked one" if self.clicked else "outline"

    @property
    def without_outline(self) -> int:
        """How many of the cases cannot be scored by overlap."""
        return sum(case.correct_by_overlap is None for case in self.cases)

    @cached_property
    def by_overlap(self) -> TwoByTwo:
        return two_by_two_by_overlap(self.cases, self.classes, self.protocol.seed)

    @cached_property
    def clicked(self) -> AgainstClicked | None:
        return against_clicked(self.study, self.cases, self.references)

    @cached_property
    def outcomes(self) -> dict[str, dict[str, int]]:
        """How many teeth of each class were found, poorly outlined and so on."""
        return count_outcomes(self.cases, self.classes)

    @property
    def poorly_outlined(self) -> list[str]:
        """The ids of the photos that are right by presence, and wrong by overlap."""
        return [
            case.photo.id
            for case in self.cases
            if outcome_of(case) is Outcome.POORLY_OUTLINED
        ]

    @cached_property
    def mean_overlap(self) -> Estimate:
        return self._bootstrap.mean(overlaps(self.cases), self._why_no_overlap)

    @cached_property
    def by_lesion(self) -> LesionFigures | None:
        return lesion_figures(self.cases, self.protocol.seed)

    @cached_property
    def by_cut_off(self) -> dict[float, Estimate]:
        """The sensitivity at other cut-offs, which leave the specificity as it is."""
        by_case = overlaps(self.cases)
        outlined = ~np.isnan(by_case)
        cut_offs = sorted({*CUT_OFFS, self.protocol.overlap_above})
        return {
            cut: self._bootstrap.proportion(
                by_case > cut, outlined, self._why_no_overlap
            )
            for cut in cut_offs
        }

    @property
    def _why_no_overlap(self) -> str:
        return f"no {self.study.scale.finding} has an {self.outline_name}"

    # By grade

    @cached_property
    def grades(self) -> GradeAccuracy:
        """On the study's own scale."""
        return self._accuracy_on(every_grade(self.study.scale))

    @cached_property
    def groupings(self) -> dict[str, GradeAccuracy]:
        """By the grouping's name."""
        groupings = self.study.scale.groupings
        return {each.name: self._accuracy_on(each) for each in groupings}

    @cached_property
    def thresholds(self) -> dict[str, GradeAccuracy]:
        """By the name of the lowest grade that counts as present."""
        scale = self.study.scale
        return {
            scale.names[threshold]: self._accuracy_on(scale.cut_at(threshold))
            for threshold in scale.thresholds
        }

    @cached_property
    def looks(self) -> LooksTable | None:
        return count_looks(self.cases, self.study.scale, self.model.looks)

    def _accuracy_on(self, grouping: Grouping) -> GradeAccuracy:
        scale = self.study.scale
        return GradeAccuracy.of(self.cases, scale, grouping, self.protocol.seed)

    # The confusion matrices

    @property
    def outcomes_title(self) -> str:
        return f"What {self.model.title} found"

    def matrix_title(self, by: str) -> str:
        """Such as "Detector, by presence"."""
        return f"{self.model.short_heading}, by {by}"

    @property
    def two_by_two(self) -> dict[str, Predictions]:
        """The matrix of each rule that applies, by title."""
        if not self.has_outlines:
            has_finer_grades = len(self.study.scale.grades) > 2
            title = self.model.short_heading
            if has_finer_grades:
                title = self.matrix_title("presence")
            return {title: self.by_presence.predictions}
        return {
            self.matrix_title("overlap"): self.by_overlap.predictions,
            self.matrix_title("presence"): self.by_presence.predictions,
        }

    @cached_property
    def grade_matrices(self) -> dict[str, Predictions]:
        """Those with more than two classes that the model's answers can fill."""
        matrices = {}
        for each in (self.grades, *self.groupings.values()):
            if each.predictions.photos and not each.two_by_two:
                title = each.grouping.title or each.grouping.name
                if each is self.grades:
                    title = "grade"
                matrices[self.matrix_title(title)] = each.predictions
        return matrices

    @cached_property
    def matrices(self) -> dict[str, Predictions]:
        """By title. The first is the one to lead with."""
        matrices: dict[str, Predictions] = {}
        if self.has_outlines:
            matrices[self.outcomes_title] = OutcomeMatrix.of(self.cases, self.classes)
        return matrices | self.two_by_two | self.grade_matrices

    # What a reader must be told

    @property
    def left_out(self) -> Counter[str]:
        """How many photos were left out for each reason."""
        return Counter(self.references.left_out.values())

    @property
    def after_detector(self) -> int:
        """How many references were made or changed after a model's answer showed."""
        return sum(case.reference.after_detector for case in self.cases)

    @property
    def drafted(self) -> int:
        """How many photos are left out, as their reference began as its draft."""
        return self.left_out[OWN_DRAFT]

    @property
    def notes(self) -> list[str]:
        disputed = "Waiting for the panel, so counted only at worst and at best"
        counts = Counter({disputed: len(self.disputes)})
        if self.has_outlines:
            unoutlined = f"With no {self.outline_name}, so left out of the overlap rule"
            counts[unoutlined] = self.without_outline
        for case in self.headline_cases:
            if not case.answered:
                why = case.answer.why or "not answered"
                counts[f"{why.capitalize()}, which counts as a wrong answer"] += 1
            if case.photo.id in self.answers.remarks:
                counts[self.answers.remarks[case.photo.id]] += 1
        seen = "Reference made or changed after a model's answer was seen"
        counts[seen] = self.after_detector
        no_patient = "No patient given, so each counts as a patient of its own"
        counts[no_patient] = sum(not each.photo.patient for each in self.headline_cases)

        notes = [self.undisputed_omissions] if self.undisputed_omissions else []
        for description, photos in counts.items():
            if photos:
                notes.append(f"{description}: {count(photos, 'photo')}.")
        if self.model.about:
            notes.append(self.model.about)
        return notes + self.references.problems

    @property
    def undisputed_omissions(self) -> str:
        """A sentence on the photos that even the headline lacks; empty if none."""
        disputed = {dispute.photo.id for dispute in self.disputes}
        left_out = {
            photo_id: why
            for photo_id, why in self.references.left_out.items()
            if photo_id not in disputed
        }
        return References(left_out=left_out).omissions()

    def as_json(self) -> dict[str, Any]:
        """Its top keys are by overlap if the model outlines, else by presence."""
        main = self.by_overlap if self.has_outlines else self.by_presence
        answered = self.where_answered
        by_grade = {name: each._asdict() for name, each in self.by_grade.items()}
        tied = self.with_class_tied
        return (
            main.as_json()
            | self._outline_json()
            | {
                "model": self.model.name,
                "headline": self.headline,
                "headline_by_presence": self.headline_by_presence,
                "synthetic": self.protocol.synthetic,
                "positive_class": self.classes[1],
                "presence": self.by_presence.as_json(),
                "no_answer": sum(not case.answered for case in self.cases),
                "where_answered": answered.as_json() if answered else None,
                "auc": self.auc,
                "auc_where_answered": self.auc_where_answered,
                "sensitivity_by_grade": by_grade,
                "sensitivity_with_class_tied": tied._asdict() if tied else None,
                "grades": self.grades.as_json(),
                "groupings": _each_as_json(self.groupings),
                "thresholds": _each_as_json(self.thresholds),
                "looks": self.looks._asdict() if self.looks else None,
                "left_out": self.left_out,
                "references_after_detector": self.after_detector,
                "references_from_its_drafts": self.drafted,
                "notes": self.notes,
            }
        )

    def _outline_json(self) -> dict[str, Any]:
        clicked = None
        if self.clicked:
            clicked = {
                "sensitivity": self.clicked.sensitivity,
                "mean_overlap": self.clicked.mean_overlap,
            }
        return {
            "rule": self.overlap_rule if self.has_outlines else "presence",
            "outcomes": self.outcomes,
            "lesions": self.by_lesion._asdict() if self.by_lesion else None,
            "clicked": clicked,
            "mean_overlap": self.mean_overlap,
            "sensitivity_by_cut_off": self.by_cut_off,
        }

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap([case.photo.unit for case in self.cases], self.protocol.seed)


def _each_as_json(by_name: dict[str, GradeAccuracy]) -> dict[str, Any]:
    return {name: each.as_json() for name, each in by_name.items()}


class NothingToScore(UserError):
    """No photo has both a reference and an answer."""

    def __init__(self, model: Model, references: References) -> None:
        self.left_out = Counter(references.left_out.values())
        self.omissions = references.omissions()
        cure = "annotate photos or import readings"
        if self.left_out[OWN_DRAFT]:
            cure = "read some photos without its drafts, or import an outside reference"
        message = (
            f"{model.study.folder.name} has no reference to score {model.title} on; "
            f"{cure}. {self.omissions}"
        )
        super().__init__(message.strip())
        if self.left_out[OWN_DRAFT]:
            self.omissions += f" Those would flatter it: {cure}."
