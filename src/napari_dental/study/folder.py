"""A study: a folder that its examiners share."""

import secrets
from pathlib import Path
from typing import Any, Self

from napari_dental.core.scale import SCALES, Scale
from napari_dental.core.study_kind import CARIES, StudyKind
from napari_dental.errors import UserError
from napari_dental.study.changes import Change, Changes
from napari_dental.study.files import Record, Records, names_in
from napari_dental.study.photos import Photo, Photos
from napari_dental.study.protocol import (
    Protocol,
    conflicted_copies,
    read_protocol,
    write_protocol,
)
from napari_dental.study.readings import Readings
from napari_dental.study.results import Result
from napari_dental.study.round_files import RoundFiles
from napari_dental.study.rounds import Round
from napari_dental.study.rule_wording import describe_copy


class Study:
    """Opens the study in `folder`. Photos and readings are read anew each time: colleagues add to them."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self.protocol = read_protocol(self.folder)
        self.photos = Photos(self.folder)
        self.readings = Readings(self.folder)
        self.round_files = RoundFiles(self.folder)
        self.changes = Changes(self.folder)

    @classmethod
    def create(cls, folder: Path | str, protocol: Protocol | None = None) -> Self:
        """Make a study with no photos yet, in a new or empty folder."""
        folder = Path(folder)
        if set(names_in(folder)) - {"desktop.ini", "Thumbs.db"}:
            raise UserError(
                f"{folder} is not empty; choose a new folder for the study."
            )
        folder.mkdir(parents=True, exist_ok=True)
        protocol = protocol or Protocol()
        write_protocol(
            folder, protocol.with_changes(id=protocol.id or secrets.token_hex(6))
        )
        return cls(folder)

    @property
    def scale(self) -> Scale:
        return SCALES[self.protocol.scale]

    @property
    def kind(self) -> StudyKind:
        return self.scale.kind

    def reload_protocol(self) -> None:
        """Take in any rules that colleagues have changed."""
        self.protocol = read_protocol(self.folder)

    def require_caries_study(self) -> None:
        """For whatever only a caries study can do."""
        if self.kind is not CARIES:
            raise UserError(
                f"{self.folder.name} is a smile study, which has labels and no teeth or outlines; import a "
                "table of labels, or use evaluate, train, export or report."
            )

    def amend(self, **settings: Any) -> Change | None:
        """Change some settings, keeping what colleagues have changed meanwhile.

        Returns the record by which it can be undone, or None if nothing changed.
        """
        self.protocol = read_protocol(self.folder)
        change = Change.of_settings(self.protocol, settings)
        if change:
            self.carry_out(change)
        return change

    def carry_out(self, change: Change) -> None:
        """Make a change and record it, so that it can be undone."""
        self.protocol = read_protocol(self.folder)
        # A colleague may have changed a setting while the question was on the screen.
        before = {name: getattr(self.protocol, name) for name in change.after}
        # Recorded first: a crash in between must not leave a change with no way back.
        self.changes.add(change.with_changes(before=before))
        if change.after:
            amended = self.protocol.with_changes(**change.after)
            write_protocol(self.folder, amended)
            self.protocol = amended
        if change.round_withdrawn:
            self.round_files.withdraw(change.round_withdrawn)
        if change.round_added:
            self.round_files.restore(change.round_added)

    def rounds(self) -> dict[int, Round]:
        """The rounds after the first whose answers count, by number."""
        return {
            stored.number: stored.plan
            for stored in self.round_files.all()
            if stored.plan and not stored.withdrawn
        }

    def add_round(self, round: Round, number: int | None = None) -> int:
        """Store a round, by default under a number that has never been used."""
        number = number or self.round_files.unused_number()
        if self.round_files.add(number, round):
            self.changes.add(Change(round_added=number))
        return number

    def problems(self) -> list[str]:
        """A sentence for each conflicted or damaged protocol or round file."""
        problems = [
            describe_copy(copy, self.protocol)
            for copy in conflicted_copies(self.folder)
        ]
        for stored in self.round_files.all():
            problems.extend(stored.problems())
        return problems

    def set_aside(self, photos: list[Photo] | None = None) -> dict[str, str]:
        """Why each photo that is no part of the study proper is not, by id."""
        sources = [photo.split_from for photo in photos or self.photos.all()]
        reasons = {
            id: "used for calibration"
            for stored in self.round_files.all()
            for id in sorted(stored.calibration_photos)
        }
        return reasons | {id: "split into teeth" for id in sources if id}

    def cases(self) -> list[Photo]:
        """The photos of the study proper, by name."""
        photos = self.photos.all()
        aside = self.set_aside(photos)
        return [photo for photo in photos if photo.id not in aside]

    def records(self, folder: str, kind: type[Record]) -> Records[Record]:
        return Records(self.folder, self.folder / folder, kind)

    def result(self, *inputs: object) -> Result:
        """Where the result of these inputs and settings is, or will be, kept."""
        return Result.of(self.folder, *inputs)
