"""Parting two rounds that two computers made under one number."""

from dataclasses import dataclass

from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.study.files import write_file
from napari_dental.study.folder import Study
from napari_dental.study.planning import withdraw_round
from napari_dental.study.rounds import Round


@dataclass(frozen=True)
class Separated:
    number: int
    rounds: dict[int, Round]
    """The rounds that shared the number, by their new numbers."""
    uncertain: int
    """How many readings could belong to either, and so count in neither."""

    def summary(self) -> str:
        rounds = listing(
            f"round {number} ({plan.kind})" for number, plan in self.rounds.items()
        )
        said = f"Round {self.number} is now {rounds}."
        if self.uncertain:
            said += (
                f" {count(self.uncertain, 'reading')} could belong to either, and must "
                f"be given again; the files stay in the withdrawn round {self.number}."
            )
        return said


def separate_rounds(study: Study, number: int) -> Separated:
    """Give each of the rounds a new number, and a copy of its own readings.

    The shared number is withdrawn, so a reading that syncs later cannot be misfiled.
    """
    stored = study.round_files.get(number)
    if not stored.in_conflict:
        raise UserError(f"Round {number} is not in conflict, so it is left as it is.")
    # An attempt that was interrupted may have made some of them already.
    made = {plan: n for n, plan in study.rounds().items() if n > number}
    rounds = {made.get(plan) or study.add_round(plan): plan for plan in stored.plans}
    uncertain = 0
    for examiner in study.readings.examiners():
        for photo in study.readings.photos_opened(examiner, number):
            owners = [new for new, plan in rounds.items() if photo in plan.photos]
            if len(owners) != 1:
                uncertain += 1
                continue
            source = study.readings.path(examiner, photo, number)
            target = study.readings.path(examiner, photo, owners[0])
            if not target.exists():
                write_file(study.folder, target, source.read_bytes())
    withdraw_round(study, number)
    return Separated(number, rounds, uncertain)
