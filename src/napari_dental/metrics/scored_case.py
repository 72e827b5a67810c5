"""One answer on one photo, beside that photo's reference."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from napari_dental.core.marking import Marking
from napari_dental.study import Photo

Rule = Literal["overlap", "presence"]
"""Whether a correct answer must also outline the right place."""


class CaseResult(NamedTuple):
    """How one photo counts in a two-by-two table."""

    positive: bool
    correct: bool


@dataclass(frozen=True)
class ScoredCase(ABC):
    """A photo and its reference. Each kind of study adds its own type of answer."""

    photo: Photo
    reference: Marking

    @property
    @abstractmethod
    def answered(self) -> bool:
        """False where the model found nothing to grade, which is always wrong."""

    @property
    @abstractmethod
    def called_positive(self) -> bool:
        """Whether the answer is that the condition is present."""

    @property
    @abstractmethod
    def score(self) -> float:
        """How sure the answer is that the condition is present, from 0 to 1."""

    @property
    def positive(self) -> bool:
        """Whether the reference has the condition."""
        # After a tie on class alone the grade is None, but the condition is present.
        return self.reference.grade != 0

    @property
    def correct_by_presence(self) -> bool:
        return self.answered and self.called_positive == self.positive

    def possible_results(self, rule: Rule) -> set[CaseResult]:
        """Every way in which the photo could be counted. A label has only one."""
        return {CaseResult(self.positive, self.correct_by_presence)}


CaseT_co = TypeVar("CaseT_co", bound=ScoredCase, covariant=True)


@dataclass(frozen=True)
class OpenDispute(Generic[CaseT_co]):
    """A photo that has no reference until the panel decides."""

    photo: Photo
    settlements: tuple[CaseT_co, ...]
    """The one answer, against each reference that the panel could choose."""

    def possible_results(self, rule: Rule) -> set[CaseResult]:
        """Every way in which the photo could be counted once it is settled."""
        results = set()
        for case in self.settlements:
            results |= case.possible_results(rule)
        return results
