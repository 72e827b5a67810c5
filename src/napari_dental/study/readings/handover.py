"""Giving readings to the examiner who made them under a colleague's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from napari_dental.core.sequences import without_repeats
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import UNSIGNED, Signature
from napari_dental.study.readings.conflicts import set_aside_path, version_of
from napari_dental.study.readings.handover_record import ReadingsHandedOver
from napari_dental.study.readings.roster import RosterPlan
from napari_dental.study.readings.swaps import SwappedFile, write_dated
from napari_dental.study.storage.records import record_bytes


class SavedReading(NamedTuple):
    """Tells an examiner's readings apart, without giving their answers away."""

    saved: datetime
    """By this computer's clock."""
    round: int
    photo: str
    """The photo's id."""


class _Arrival(NamedTuple):
    """A reading as it will be under its true examiner's name."""

    path: Path
    content: bytes
    source: Path


@dataclass(frozen=True, kw_only=True)
class HandoverPlan(RosterPlan):
    study: Study
    arrivals: list[_Arrival]

    def carry_out(self, signature: Signature = UNSIGNED) -> None:
        """Nothing in force changes until the new files and the record are written."""
        for path, content, source in self.arrivals:
            aside = set_aside_path(path.parent, path.stem, version_of(content))
            write_dated(self.study.folder, aside, content, like=source)
        super().carry_out(signature)
        self.correction.redo(self.study)


def latest_readings(study: Study, name: str) -> list[SavedReading]:
    """All that were saved under a name, the latest first."""
    name = study.roster.known_name(name)
    readings = []
    for round, photo in study.readings.everything_opened(name):
        seconds = study.readings.path(name, photo, round).stat().st_mtime
        readings.append(SavedReading(datetime.fromtimestamp(seconds), round, photo))
    return sorted(readings, reverse=True)


def plan_handover(
    study: Study, name: str, to: str, readings: Sequence[SavedReading]
) -> HandoverPlan:
    """Make some of the readings under `name` those of the examiner `to`."""
    name = study.roster.known_name(name)
    to = study.roster.known_name(to)
    if name == to:
        raise UserError(f"These readings are {to}'s already; choose who made them.")
    if not readings:
        raise UserError(f"Choose the readings that {to} made under {name}'s name.")
    [round, *other_rounds] = {reading.round for reading in readings}
    if other_rounds:
        raise UserError("These are of several rounds; hand over one round's at a time.")

    files = {}
    arrivals = []
    for _, _, photo in readings:
        source = study.readings.path(name, photo, round)
        files[photo] = [_swap(source, content=None)]
        own = study.readings.get(to, photo, round)
        if own is None or (own.status == "draft" and not own.blind):
            arrival = _arrival(study, name, to, photo, round)
            arrivals.append(arrival)
            files[photo].append(_swap(arrival.path, arrival.content))

    record = ReadingsHandedOver(name=name, to_name=to, round=round, photos=files)
    effect = _effect(name, to, taken=len(files), given=len(arrivals))
    return HandoverPlan(study.history, record, effect, study=study, arrivals=arrivals)


def _arrival(study: Study, name: str, to: str, photo: str, round: int) -> _Arrival:
    source = study.readings.path(name, photo, round)
    path = study.readings.path(to, photo, round)
    reading = study.readings.get(name, photo, round)
    assert reading
    seen = study.readings.exposures.of(to, photo, before_ns=source.stat().st_mtime_ns)
    if seen:
        saw = without_repeats(reading.saw + seen)
        reading = reading.with_changes(saw=saw, blind_answer=None)
    return _Arrival(path, record_bytes(reading.signed(_folder_of(path))), source)


def _swap(path: Path, content: bytes | None) -> SwappedFile:
    return SwappedFile(
        folder=_folder_of(path),
        before=version_of(path.read_bytes()) if path.exists() else None,
        after=version_of(content) if content else None,
    )


def _folder_of(reading: Path) -> str:
    return reading.parent.parent.name


def _effect(name: str, to: str, taken: int, given: int) -> str:
    effect = (
        f"{to} takes over {count(given, 'reading')}, and {name} has "
        f"{count(taken, 'more photo')} to read."
    )
    if given < taken:
        both = count(taken - given, "photo")
        effect += f" On {both} {to} already has a reading, which stays."
    return effect
