"""A study: a folder that its examiners share."""

import secrets
from pathlib import Path
from typing import Any, Self

from napari_dental.errors import UserError
from napari_dental.scales import SCALES, Scale
from napari_dental.study.files import Record, Records, names_in
from napari_dental.study.photos import Photo, Photos
from napari_dental.study.protocol import Protocol, read_protocol, write_protocol
from napari_dental.study.readings import Readings
from napari_dental.study.results import Result
from napari_dental.study.rounds import Round


class Study:
    """Opens the study in `folder`. Photos and readings are read anew each time: colleagues add to them."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self.protocol = read_protocol(self.folder)
        self.photos = Photos(self.folder)
        self.readings = Readings(self.folder)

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
        write_protocol(folder, protocol.but(id=protocol.id or secrets.token_hex(6)))
        return cls(folder)

    @property
    def scale(self) -> Scale:
        return SCALES[self.protocol.scale]

    def need_teeth(self) -> None:
        """For whatever only a caries study can do."""
        if not self.scale.outlined:
            raise UserError(
                f"{self.folder.name} is a smile study, which has labels and no teeth or outlines; import a "
                "table of labels, or use evaluate, train, export or report."
            )

    def amend(self, **settings: Any) -> None:
        """Change some of the protocol's settings, keeping what colleagues have changed meanwhile."""
        stored = read_protocol(self.folder)
        if (amended := stored.but(**settings)) != stored:
            write_protocol(self.folder, amended)
        self.protocol = amended

    def rounds(self) -> dict[int, Round]:
        """The rounds after the first, by number."""
        stored = self.records("rounds", Round).all()
        return dict(
            sorted(
                (int(key), round) for key, round in stored.items() if key.isdecimal()
            )
        )

    def add_round(self, round: Round, number: int | None = None) -> int:
        number = number or max([1, *self.rounds()]) + 1
        self.records("rounds", Round).put(str(number), round)
        return number

    def set_aside(self, photos: list[Photo] | None = None) -> dict[str, str]:
        """Why each photo that is no part of the study proper is not, by id."""
        calibration = [
            round for round in self.rounds().values() if round.kind == "calibration"
        ]
        sources = [photo.split_from for photo in photos or self.photos.all()]
        reasons = {
            id: "used for calibration" for round in calibration for id in round.photos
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
