"""The study's examiners: who they are, and adding, renaming, merging and retiring."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.study.history.correction import UNSIGNED, Correction, Signature
from napari_dental.study.history.log import History
from napari_dental.study.imported_answers import check_not_a_model
from napari_dental.study.readings.examiner_names import (
    folder_name,
    look_alike,
    name_key,
)
from napari_dental.study.readings.identities import Identity
from napari_dental.study.readings.merged_files import merged_files
from napari_dental.study.readings.roster_corrections import (
    ExaminerAdded,
    ExaminerRenamed,
    ExaminerRetired,
    ExaminersMerged,
)
from napari_dental.study.readings.store import ReadingStore

Standing = Literal["examiner", "only drafts", "retired", "retired, readings count"]
"""Only an "examiner" is on the roster."""

RETIRED: tuple[Standing, ...] = ("retired", "retired, readings count")


@dataclass(frozen=True)
class RosterPlan:
    """A change of the roster that has been checked. Making one writes nothing."""

    history: History
    correction: Correction
    effect: str
    """What it will do, in sentences."""
    similar_names: Sequence[str] = ()
    """Other people in the study, for whom the name that it brings in may be a slip."""

    def carry_out(self, signature: Signature = UNSIGNED) -> None:
        self.history.record(self.correction, signature)


class Roster:
    """Those who were named as examiners or have finished a reading, until retired.

    It is `study.roster`. A former name stands for its examiner everywhere.

    Examples
    --------
    >>> study.roster.plan_merge("Anna", into="Ana").carry_out()  # doctest: +SKIP
    >>> study.roster.names()  # doctest: +SKIP
    ['Ana', 'Ben']
    """

    def __init__(self, readings: ReadingStore, history: History) -> None:
        self._readings = readings
        self._identities = readings.identities
        self._history = history

    def names(self) -> list[str]:
        """Those on the roster, in alphabetical order."""
        standings = self.standings()
        return [name for name in standings if standings[name] == "examiner"]

    def standings(self) -> dict[str, Standing]:
        """The standing of all who were named or have a reading, alphabetically."""
        names = set(self._readings.examiners())
        for identity in self._identities.by_key().values():
            if identity.was_added:
                names.add(self._readings.examiner(identity.name))
        return {name: self._standing(name) for name in sorted(names, key=name_key)}

    def similar_names(self, name: str) -> list[str]:
        """The other people in the study for whom a name may be a slip."""
        name = self._readings.examiner(name)
        others = [other for other in self.standings() if other != name]
        return [other for other in others if look_alike(name, other)]

    def plan_addition(self, name: str) -> RosterPlan:
        """Put a name on the roster, or bring a retired examiner back."""
        check_not_a_model(self._history, name)
        typed = folder_name(name)
        name = self._readings.examiner(typed)
        standing = self.standings().get(name)
        if standing == "examiner":
            if name_key(name) == name_key(typed):
                raise UserError(f"{name} is an examiner already.")
            raise UserError(_former_name_refusal(typed, name))
        if standing in RETIRED:
            effect = f"{name} can read again, and all their readings count."
            similar_names = []
        else:
            similar_names = self.similar_names(name)
            effect = (
                f"{name} is asked to read the photos, and counts towards the consensus "
                "from their first finished reading."
            )
        added = ExaminerAdded(examiner=self._identity(name).names[0], name=name)
        return RosterPlan(self._history, added, effect, similar_names)

    def plan_rename(self, name: str, new_name: str) -> RosterPlan:
        name = self.known_name(name)
        new_name = folder_name(new_name)
        if new_name == name:
            raise UserError(f"{name} has that name already; type the new one.")
        self.check_name_is_free(new_name, for_examiner=name)
        renamed = ExaminerRenamed(
            examiner=self._identity(name).names[0], old_name=name, new_name=new_name
        )
        effect = (
            f"{name} is called {new_name} in every list and result. Readings that "
            f"still arrive under the old name are {new_name}'s too."
        )
        others = [other for other in self.similar_names(new_name) if other != name]
        return RosterPlan(self._history, renamed, effect, others)

    def plan_merge(self, name: str, into: str) -> RosterPlan:
        """Make the readings under `name` those of the examiner `into`."""
        name = self.known_name(name)
        into = self.known_name(into)
        if name == into:
            raise UserError(f"Both names are {into}'s already, so nothing is merged.")
        merged = ExaminersMerged(
            examiner=self._identity(name).names[0],
            name=name,
            into=self._identity(into).names[0],
            into_name=into,
            photos=merged_files(self._readings, name, into),
        )
        effect = self.effect_of_merging(name, into)
        unblinded = 0
        for files in merged.photos.values():
            unblinded += sum(bool(file.saw_first) for file in files)
        if unblinded:
            effect += (
                f" {count(unblinded, 'reading is', 'readings are')} no longer blind, "
                "as answers had been shown first under the other name."
            )
        return RosterPlan(self._history, merged, effect)

    def effect_of_merging(self, name: str, into: str) -> str:
        """What can be said of a merge without opening any reading."""
        own_photos = self._readings.everything_opened(name)
        under_both = own_photos & self._readings.everything_opened(into)
        sentences = [
            f"{into} takes over {count(len(own_photos), 'reading')} from {name}, and "
            "any that still arrive under that name."
        ]
        if under_both:
            sentences.append(
                f"{count(len(under_both), 'photo was', 'photos were')} read under both "
                f"names. Both versions are kept, and {into}'s counts until they choose "
                "one from their photo list."
            )
        if not self._identity(into).readings_count:
            sentences.append(f"As {into} is retired, none of these readings counts.")
        return " ".join(sentences)

    def plan_retirement(self, name: str, *, readings_count: bool) -> RosterPlan:
        """Take an examiner off the roster. Their files stay."""
        name = self.known_name(name)
        identity = self._identity(name)
        if identity.retirement and identity.readings_count == readings_count:
            raise UserError(f"{name} is retired already.")
        retired = ExaminerRetired(
            examiner=identity.names[0], name=name, readings_count=readings_count
        )
        readings = count(len(self._readings.everything_opened(name)), "reading")
        effect = f"{name} is no longer asked to read, and no consensus waits for them. "
        if readings_count:
            effect += f"Results still include their {readings}."
        else:
            effect += f"Results leave out their {readings}. Nothing is deleted."
        return RosterPlan(self._history, retired, effect)

    def check_name_is_free(self, name: str, for_examiner: str) -> None:
        """Refuse a name that is, or has been, anybody else's."""
        check_not_a_model(self._history, name)
        holder = self._readings.examiner(name)
        if holder == self._readings.examiner(for_examiner):
            return
        if name_key(holder) != name_key(name):
            raise UserError(_former_name_refusal(name, holder))
        if holder in self.standings() or name_key(name) in self._identities.by_key():
            raise UserError(
                f"The study has an examiner called {holder} already; merge the two if "
                "they are one person, or else choose another name."
            )

    def _identity(self, name: str) -> Identity:
        return self._identities.of(name)

    def _standing(self, name: str) -> Standing:
        identity = self._identity(name)
        if identity.retirement:
            return "retired, readings count" if identity.readings_count else "retired"
        if identity.was_added or self._readings.has_finished_a_reading(name):
            return "examiner"
        return "only drafts"

    def known_name(self, typed: str) -> str:
        """The present name of somebody in the study."""
        name = self._readings.examiner(typed)
        known = list(self.standings())
        if not known:
            raise UserError("The study has no examiners yet; add one first.")
        if name not in known:
            raise UserError(
                f"The study has no examiner called {name}; its examiners are "
                f"{listing(known, most=len(known))}."
            )
        return name


def _former_name_refusal(former: str, present: str) -> str:
    return (
        f"{former} is a former name of {present}, whose readings may still arrive "
        "under it; for another person, add a surname or an initial."
    )
