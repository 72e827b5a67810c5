"""What adding a model's answers to a study will do, and then the writing."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from pathvalidate import is_valid_filename

from napari_dental.core.answer import Answer
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.study import Photo, Study
from napari_dental.study.history.correction import UNSIGNED, Signature
from napari_dental.study.imported_answers import (
    check_not_an_examiner,
    imports_in_force,
    read_answers,
    write_answers,
)
from napari_dental.study.patching import is_patch
from napari_dental.study.readings.examiner_names import RESERVED_NAMES, name_key

LONGEST_NAME = 40
OWN_NAMES = ("threshold", "grader", "cnn", "cross-fitted", "examiners")
"""What commands call the program's own models, and the examiners' mean."""
COLUMN_NAMES = ("photo", "patient", "tooth", "origin")
ONLY_A_PROBABILITY = "a probability alone"


@dataclass
class ModelPlan:
    """Making one writes nothing. Answers are by photo id."""

    study: Study
    name: str
    source: str
    """What kind of file the answers come from."""
    replaces: bool
    earlier: Mapping[str, Answer]
    """The model's answers that stay."""
    replaced: Mapping[str, Answer] = field(default_factory=dict)
    """Those that go."""
    new: dict[str, Answer] = field(default_factory=dict)
    unchanged: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Photos on which the study has another answer by this model, which stays."""
    unmatched: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """A sentence for each photo whose annotations cannot be read."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def begin(
        cls, study: Study, name: str, source: str, *, replace: bool
    ) -> "ModelPlan":
        """A plan with no answers yet. Raises `UserError` if the name cannot be used."""
        name = _checked_name(study, name)
        imported = imports_in_force(study.history).get(name_key(name))
        if imported is None and replace:
            raise UserError(
                f"The study has no model called {name} to replace; check the name, or "
                "import without replacing."
            )
        if imported is None:
            return cls(study, name, source, replaces=False, earlier={})
        if not replace:
            earlier = read_answers(study, imported)
            return cls(study, imported.name, source, replaces=False, earlier=earlier)
        plan = cls(study, imported.name, source, replaces=True, earlier={})
        with suppress(UserError):  # replacing is also the cure for a lost file
            plan.replaced = read_answers(study, imported)
        return plan

    def add(self, photo: Photo, answer: Answer) -> None:
        """A mask or grade and a lone probability join, whichever comes first."""
        stored = self.earlier.get(photo.id, Answer())
        if not answer.answered:
            if answer.why and not stored.answered and answer.why != stored.why:
                self.new[photo.id] = _with_probability_of(stored, answer)
            return
        if answer.by_probability and _is_stated(stored):
            joined = _with_probability_of(answer, stored)
            fills_a_gap = stored.probability is None
        elif answer.probability is None:
            joined = _with_probability_of(stored, answer)
            fills_a_gap = not _is_stated(stored)
        else:
            joined = answer
            fills_a_gap = not stored.answered or (
                stored.by_probability and not answer.by_probability
            )
        if joined == stored:
            self.unchanged.append(photo.name)
        elif fills_a_gap:
            self.new[photo.id] = joined
        else:
            self.kept.append(photo.name)

    def keep_the_rest_if_a_patch(self) -> None:
        """A few corrected masks keep their probabilities, and the other way round."""
        if not is_patch(self.new, self.replaced.keys()):
            return
        self.earlier = self.replaced
        for photo, answer in self.new.items():
            stored = self.earlier.get(photo, Answer())
            if answer.by_probability and _is_stated(stored):
                self.new[photo] = _with_probability_of(answer, stored)
            elif answer.probability is None:
                self.new[photo] = _with_probability_of(stored, answer)

    def set_lone_probabilities_aside(self) -> None:
        """Where the model has masks or grades, a photo without one is unanswered.

        Its probability is kept for the day when that comes.
        """
        answers = {**self.earlier, **self.new}
        if not any(map(_is_stated, answers.values())):
            return
        for photo, answer in answers.items():
            if answer.by_probability:
                waiting = _with_probability_of(answer, Answer(why=ONLY_A_PROBABILITY))
                self.new[photo] = waiting
                if waiting == self.earlier.get(photo):
                    del self.new[photo]

    @property
    def unanswered(self) -> list[str]:
        """The names of the study's cases on which it will have no answer."""
        answers = {**self.earlier, **self.new}
        cases = self.study.cases()
        return [
            each.name for each in cases if not answers.get(each.id, Answer()).answered
        ]

    def lines(self) -> list[str]:
        answered = [answer for answer in self.new.values() if answer.answered]
        present = sum(bool(answer.present) for answer in answered)
        answers = count(len(answered), "new answer")
        lines = [
            f"From {self.source}: {answers} by the model {self.name}, {present:,} of "
            f"them with {self.study.scale.condition}.",
            *self.notes,
        ]
        if self.replaces:
            which = (
                "its answers on these photos alone"
                if self.earlier
                else "all its earlier answers"
            )
            lines.append(f"They replace {which}. This can be undone.")
        if self.unchanged:
            lines.append(
                f"Already in the study: {count(len(self.unchanged), 'answer')}."
            )
        if self.kept:
            lines.append(
                f"Keeping {count(len(self.kept), 'different answer')} that the study "
                f"has, of {listing(self.kept)}; replace the import to change them."
            )
        unanswered = self.unanswered
        if unanswered:
            lines.append(
                f"No answer on {count(len(unanswered), 'photo')}, which will count as "
                f"wrong and never as healthy: {listing(unanswered, 5)}."
            )
        if self.unmatched:
            names = count(len(self.unmatched), "name")
            lines.append(
                f"No photo in the study for {names}: {listing(self.unmatched, 5)}."
            )
        return lines

    def carry_out(self, signature: Signature = UNSIGNED) -> int:
        """Write the new answers, all or none, and return how many."""
        if not self.new:
            return 0
        check_not_an_examiner(self.study, self.name)
        write_answers(
            self.study,
            self.name,
            {**self.earlier, **self.new},
            tuple(self.new),
            source=self.source,
            replaces=self.replaces,
            signature=signature,
        )
        return len(self.new)


def _is_stated(answer: Answer) -> bool:
    """Whether the model itself gave it, as a mask or a grade."""
    return answer.answered and not answer.by_probability


def _with_probability_of(source: Answer, answer: Answer) -> Answer:
    return answer.with_changes(
        probability=source.probability, probabilities=source.probabilities
    )


def _checked_name(study: Study, typed: str) -> str:
    name = " ".join(typed.split()).rstrip(". ")
    is_valid = is_valid_filename(name, "universal") and len(name) <= LONGEST_NAME
    if not is_valid or not name[0].isalnum():
        raise UserError(
            f"'{typed}' cannot be a model's name; use up to {LONGEST_NAME} characters "
            'that start with a letter and have none of \\ / : * ? " < > |.'
        )
    if name_key(name) in (*RESERVED_NAMES, *OWN_NAMES, *COLUMN_NAMES):
        raise UserError(
            f"'{name}' has another meaning in a study; give the model a different name."
        )
    check_not_an_examiner(study, name)
    return name
