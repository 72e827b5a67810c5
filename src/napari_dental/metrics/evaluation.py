"""What every evaluation of a model against a study's references has."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from napari_dental.agreement.reference import Reference, References
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.metrics.headline import Headline
from napari_dental.metrics.predictions import Predictions
from napari_dental.metrics.scored_case import CaseT_co, OpenDispute, Rule
from napari_dental.metrics.two_by_two import TwoByTwo
from napari_dental.study import Photo, Protocol, Study
from napari_dental.study.storage.records import Record


@dataclass(frozen=True, kw_only=True)
class ModelEvaluation(ABC, Generic[CaseT_co]):
    """A model's answers, scored against a study's references.

    `headline` counts the open disputes too. All other figures are of `cases` alone.
    """

    study: Study
    protocol: Protocol
    """As it stood when the photos were scored."""
    references: References
    """Its `left_out` also has the photos that the model could not be scored on."""
    cases: Sequence[CaseT_co]
    disputes: Sequence[OpenDispute[CaseT_co]]
    """These photos have no reference yet, and so are not among `cases`."""
    unreadable: list[str]
    """Sentences that hold paths, so they are for the user and not for the report."""

    @property
    @abstractmethod
    def classes(self) -> tuple[str, ...]:
        """The names of the negative and the positive class."""

    @property
    @abstractmethod
    def model_identity(self) -> object:
        """All that the model's answers depend on. Review tags are filed under it."""

    @property
    @abstractmethod
    def matrices(self) -> dict[str, Predictions]:
        """The confusion matrices by title. The first is the one to lead with."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """What a reader of these figures must be told."""

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """What `napari-dental evaluate --json` prints."""

    @property
    def leading_rule(self) -> Rule:
        """The rule of the headline."""
        return "presence"

    @property
    def leading(self) -> TwoByTwo:
        """The settled photos, by the headline's rule."""
        return self.by_presence

    @cached_property
    def headline(self) -> Headline:
        return Headline.of(
            self.cases, self.disputes, self.leading_rule, self.protocol.seed
        )

    @cached_property
    def by_presence(self) -> TwoByTwo:
        return TwoByTwo.by_presence(self.cases, self.classes, self.protocol.seed)

    def compute_main_figures(self) -> list[object]:
        """Compute and keep the slow figures that the dock shows, and return them."""
        return [self.headline, self.by_presence, self.matrices]

    @property
    def headline_cases(self) -> list[CaseT_co]:
        """One case for each photo of the headline, to count photos and answers by.

        A disputed photo comes with just one of the references that it could get.
        """
        disputed = [dispute.settlements[0] for dispute in self.disputes]
        return [*self.cases, *disputed]

    @property
    def left_out(self) -> Counter[str]:
        """How many photos were left out for each reason."""
        return Counter(self.references.left_out.values())

    @property
    def after_detector(self) -> int:
        """How many references were made or changed after the model's answer showed."""
        references = self.references.by_photo
        return sum(references[case.photo.id].after_detector for case in self.cases)

    def _notes(self, photo_counts: Mapping[str, int]) -> list[str]:
        """The notes of any model, around one for each count that is not zero."""
        model = self.study.kind.model
        seen = f"Reference made or changed after {model}'s answer was seen"
        no_patient = "No patient given, so each counts as a patient of its own"
        counts = {
            **photo_counts,
            seen: self.after_detector,
            no_patient: sum(not case.photo.patient for case in self.headline_cases),
        }
        notes = self._omissions()
        for description, photos in counts.items():
            if photos:
                notes.append(f"{description}: {count(photos, 'photo')}.")
        return notes + self.references.problems

    def _omissions(self) -> list[str]:
        """Sentences on the photos that all figures, or all but the headline, lack."""
        disputed = {dispute.photo.id for dispute in self.disputes}
        left_out = {
            photo_id: why
            for photo_id, why in self.references.left_out.items()
            if photo_id not in disputed
        }
        sentences = []
        if left_out:
            sentences.append(References(left_out=left_out).omissions())
        if disputed:
            sentences.append(
                "Still disputed, so counted in the range but not in the matrices: "
                f"{count(len(disputed), 'photo')}."
            )
        return sentences


class NothingToScore(UserError):
    """No photo has both a reference and an answer."""

    def __init__(self, study: Study, references: References) -> None:
        message = (
            f"{study.folder.name} has no reference to score {study.kind.model} on; "
            f"annotate photos or import readings. {references.omissions()}"
        )
        super().__init__(message.strip())
        self.omissions = references.omissions()
        self.left_out = Counter(references.left_out.values())


def can_be_scored(photo: Photo, references: References) -> bool:
    """Whether the photo has a reference, or will once the panel has decided."""
    return photo.id in references.by_photo or photo.id in references.settlements


def score_answers(
    photos: Sequence[Photo],
    references: References,
    answers: Mapping[str, Record],
    score: Callable[[Photo, Reference, Record], CaseT_co],
) -> tuple[list[CaseT_co], list[OpenDispute[CaseT_co]]]:
    """The photos that have an answer, as settled cases and as open disputes."""
    cases = []
    disputes = []
    for photo in photos:
        if photo.id not in answers:
            continue
        answer = answers[photo.id]
        if photo.id in references.by_photo:
            cases.append(score(photo, references.by_photo[photo.id], answer))
        else:
            possible = references.settlements[photo.id]
            settlements = tuple(score(photo, each, answer) for each in possible)
            disputes.append(OpenDispute(photo, settlements))
    return cases, disputes
