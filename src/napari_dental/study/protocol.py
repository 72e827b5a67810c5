"""The rules of a study, kept in its ``study.toml``."""

import tomllib
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from napari_dental.errors import UserError
from napari_dental.frozen import Frozen
from napari_dental.overlap import Measure
from napari_dental.scales import ScaleName
from napari_dental.study.files import Damaged, write_file

FORMAT = 1
FILE = "study.toml"
SYNTHETIC = "Synthetic sample: generated teeth, simulated examiners."

ConsensusMethod = Literal["majority", "staple"]
DetectorMethod = Literal["network", "threshold"]


class Protocol(Frozen):
    format: Literal[1] = 1
    id: str = ""
    """Tells this study's reading packs from another's."""
    scale: ScaleName = "icdas"
    consensus: ConsensusMethod = "majority"
    quorum: PositiveInt | None = None
    """Readings that a consensus needs; None is more than half of the study's examiners."""
    detector: DetectorMethod = "network"
    tuned_model: str | None = Field(None, pattern=r"^[0-9a-f]{16}$")
    """The result that holds the fine-tuned network to use in place of the shipped one."""
    overlap: Measure = "dice"
    overlap_above: float = Field(0.6, ge=0, lt=1)
    """A detection is correct when it overlaps the reference by more than this."""
    folds: int = Field(10, ge=2, le=20)
    positive_class: Literal["cavitated", "non-cavitated"] = "cavitated"
    published_outlines: Literal["detector", "reference"] = "detector"
    """Whose outlines the as-published view measures. End to end, they are always the detector's."""
    cnn_epochs: int = Field(10, ge=1, le=200)
    cnn_learning_rate: float = Field(1e-4, gt=0, le=0.1)
    cnn_pixels: int = Field(80, ge=32, le=448)
    seed: NonNegativeInt = 0
    click_to_outline: bool = True
    """Whether examiners may have an outline proposed from their clicks."""
    gummy: str = (
        "3 mm or more from the gum margin of the upper central incisors to the lower edge of the upper lip, "
        "at the widest smile"
    )
    """What the examiners of a smile study are to call gummy."""
    synthetic: bool = False
    """The photos are generated and the examiners simulated, and every view must say so."""


def read_protocol(folder: Path) -> Protocol:
    path = folder / FILE
    if not path.is_file():
        raise UserError(
            f"{folder} is not a study, as it has no {FILE}; choose a study's own folder."
        )
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(version := settings.get("format"), int) and version > FORMAT:
            raise UserError(
                f"{folder} is a study of the newer format {version}; update napari-dental."
            )
        return Protocol.model_validate(settings)
    except ValidationError as error:
        wrong = error.errors()[0]
        raise UserError(
            f"Correct the setting '{wrong['loc'][0]}' in {path}: {wrong['msg']}."
        ) from error
    except ValueError as error:
        raise Damaged(path) from error


def write_protocol(folder: Path, protocol: Protocol) -> None:
    write_file(
        folder,
        folder / FILE,
        tomli_w.dumps(protocol.model_dump(exclude_none=True)).encode(),
    )
