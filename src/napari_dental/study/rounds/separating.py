"""Separating two rounds that two computers made under one number."""

from dataclasses import dataclass

from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.study.folder import Study
from napari_dental.study.rounds import Round
from napari_dental.study.rounds.planning import withdraw_round
from napari_dental.study.storage.records import write_file


@dataclass(frozen=True)
class SeparatedRounds:
    """The outcome of `separate_rounds`."""

    number: int
    """The number that they shared, which is now withdrawn."""
    rounds: dict[int, Round]
    """The rounds that shared the number, by their new numbers."""
    uncertain: int
    """How many readings could belong to either, and so count in neither."""

    def summary(self) -> str:
        rounds = listing(
            f"round {number} ({plan.kind})" for number, plan in self.rounds.items()
        )
        summary = f"Round {self.number} is now {rounds}."
        if self.uncertain:
            summary += (
                f" {count(self.uncertain, 'reading')} could belong to either, and must "
                f"be given again; the files stay in the withdrawn round {self.number}."
            )
        return summary


def separate_rounds(study: Study, number: int) -> SeparatedRounds:
    """Give each of the rounds a new number, and a copy of its own readings.

    The shared number is withdrawn, so a reading that syncs later cannot be misfiled.
    """
    stored = study.round_files.get(number)
    if not stored.in_conflict:
        raise UserError(f"Round {number} is not in conflict, so it is left as it is.")
    # An attempt that was interrupted may have made some of them already.
    later_numbers = {
        plan: later for later, plan in study.rounds().items() if later > number
    }
    rounds = {}
    for plan in stored.plans:
        new_number = later_numbers.get(plan)
        if new_number is None:
            new_number = study.add_round(plan)
        rounds[new_number] = plan
    uncertain = _copy_readings(study, number, rounds)
    withdraw_round(study, number)
    return SeparatedRounds(number, rounds, uncertain)


def _copy_readings(study: Study, old_number: int, rounds: dict[int, Round]) -> int:
    """Copy each reading to the one round with its photo, and count those left over."""
    left_over = 0
    for examiner in study.readings.examiners():
        for photo in study.readings.photos_opened(examiner, old_number):
            numbers = [
                number for number, plan in rounds.items() if photo in plan.photos
            ]
            if len(numbers) != 1:
                left_over += 1
                continue
            source = study.readings.path(examiner, photo, old_number)
            target = study.readings.path(examiner, photo, numbers[0])
            if not target.exists():
                write_file(study.folder, target, source.read_bytes())
    return left_over
