"""Which steps are done, which comes next, and why one is not ready.

It goes by counts of finished readings alone, so it tells nothing of anybody's answer.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from napari_dental.core.study_kind import SMILE
from napari_dental.core.wording import count, listing
from napari_dental.progress import Progress
from napari_dental.study import Study
from napari_dental.study.decisions import PanelAction
from napari_dental.study.overview import overview
from napari_dental.study.readings.worklist import FINISHED
from napari_dental.study.results import fingerprint
from napari_dental.widgets.steps import FIRST_STEP

MOST_LETTERS_OF_NAMES = 36
"""Any more would take the advice beyond its two lines."""
_NEED_ANSWERS = ("Agreement", "Train", "Models", "Review")
_WORK_OF_LATER_STEPS = {
    "Agreement": "see how well the examiners agree, and settle their differences",
    "Detect": "let the computer look for caries in every photo",
    "Train": "train the computer on your own photos",
    "Models": "see how often each model is right",
    "Review": "look through the computer's mistakes, and write the report",
}


@dataclass(frozen=True)
class WorkSoFar:
    """How far the reading of a study has come."""

    photo_step: str
    """The step in which photos are added."""
    reading_step: str
    photos: int
    examiners: int
    has_answers: bool
    """Whether there is any finished reading or decision."""
    unfinished_by_round: dict[int, int]
    still_reading: list[str]
    """The examiners whose readings those are."""
    is_from_pack: bool
    """Whether this is a colleague's copy, whose readings belong in another study."""
    key: str
    """Changes when photos, finished readings, decisions or rules come or go."""


def work_so_far(study: Study, progress: Progress) -> WorkSoFar:
    """This reads the study's files, so it is not for the GUI thread."""
    loaded = overview(study, progress)
    finished = {}
    for examiner, counts in loaded.rounds.get(1, {}).items():
        finished[examiner] = sum(counts[state] for state in FINISHED)
    decisions = len(study.records("decisions", PanelAction).keys())
    photo_ids = [photo.id for photo in loaded.cases]
    return WorkSoFar(
        photo_step="Crop" if study.kind is SMILE else FIRST_STEP.name,
        reading_step=study.kind.reading_step,
        photos=len(loaded.cases),
        examiners=len(finished),
        has_answers=any(finished.values()) or decisions > 0,
        unfinished_by_round=loaded.unfinished_by_round,
        still_reading=[name for name in finished if loaded.readings_left(name)],
        # A pack leaves the photos' names behind.
        is_from_pack=all(photo.name == photo.id for photo in loaded.cases),
        key=fingerprint(
            study.protocol, repr(study.scale), photo_ids, finished, decisions
        ),
    )


class StepAdvice:
    """The state of each of a study's steps, and a sentence on what to do."""

    def __init__(
        self, steps: Sequence[str], work: WorkSoFar, reported_done: Collection[str]
    ) -> None:
        """`reported_done` are the later steps that have found their own work done."""
        self._steps = list(steps)
        self._work = work
        self._reported_done = reported_done

    @property
    def next_step(self) -> str:
        """The first that is not done."""
        to_do = [step for step in self._steps if not self.is_done(step)]
        return to_do[0] if to_do else self._steps[-1]

    def is_done(self, step: str) -> bool:
        work = self._work
        if step == work.photo_step:
            return work.photos > 0
        if step == FIRST_STEP.name:
            return True
        if step == work.reading_step:
            return work.has_answers and not work.unfinished_by_round
        if step == "Agreement" and work.unfinished_by_round.get(1):
            return False  # a tick would tell those who still read that the others agree
        return step in self._reported_done and not self.why_not_ready(step)

    def why_not_ready(self, step: str) -> str:
        """A sentence, or none if the step is ready."""
        work = self._work
        if step in (FIRST_STEP.name, work.photo_step):
            return ""
        if not work.photos:
            where = self._label(work.photo_step)
            return f"{step} needs photos: add some under {where}."
        if step in _NEED_ANSWERS and not work.has_answers:
            where = self._label(work.reading_step)
            return f"{step} needs the examiners' answers: read photos under {where}."
        return ""

    def sentence(self, present_step: str) -> str:
        """Why the step in view is not ready, or else what comes next."""
        return self.why_not_ready(present_step) or self._what_comes_next(present_step)

    def _what_comes_next(self, present_step: str) -> str:
        work = self._work
        step = self.next_step
        where = "here" if step == present_step else f"under {self._label(step)}"
        if step == work.photo_step:
            return f"Next: add your photos {where}."
        if step == work.reading_step and not work.has_answers:
            return f"Nobody has finished a photo yet. Each examiner starts {where}."
        if step == work.reading_step:
            unfinished = _describe_unfinished(work.unfinished_by_round)
            return f"{unfinished}, by {_describe_readers(work.still_reading)}, {where}."
        if work.is_from_pack:
            return (
                f"You have finished. Under {self._label(FIRST_STEP.name)}, open "
                "“Examiners with no shared drive” and press “Send my readings…”."
            )
        if step == "Agreement" and work.examiners == 1:
            return (
                f"One examiner has finished. Another can start under "
                f"{self._label(work.reading_step)}, or go on to {self._label(step)}."
            )
        if self.is_done(step):
            return "Every step is done, and the report is written."
        to_do = _WORK_OF_LATER_STEPS.get(step, "go on")
        return f"Next, {where}: {to_do}."

    def _label(self, step: str) -> str:
        return f"{self._steps.index(step) + 1} {step}"


def _describe_unfinished(by_round: dict[int, int]) -> str:
    """How many readings are still to do and, unless all are in round 1, where."""
    readings_are = count(sum(by_round.values()), "reading is", "readings are")
    numbers = sorted(by_round)
    if numbers in ([], [1]):
        return f"{readings_are} still to do"
    rounds = "round" if len(numbers) == 1 else "rounds"
    return f"{readings_are} still to do in {rounds} {listing(numbers)}"


def _describe_readers(names: Sequence[str]) -> str:
    """Their names or, if those take too much room, their number."""
    listed = listing(names)
    if len(names) == 1 or len(listed) <= MOST_LETTERS_OF_NAMES:
        return listed
    return count(len(names), "examiner")
