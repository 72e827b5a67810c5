"""The rules of a study, kept in its ``study.toml``."""

import tomllib
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from napari_dental.core.frozen import Frozen
from napari_dental.core.overlap import OverlapMeasure
from napari_dental.errors import UserError
from napari_dental.format_consent import check_consent
from napari_dental.scales import built_in_names
from napari_dental.study.storage.records import DamagedFile, names_in, write_file

FORMAT = 2
PROTOCOL_FILE = "study.toml"
LAST_SETTING = "synthetic"
"""Every version writes this setting last, so a file without it was cut off."""
SYNTHETIC_NOTICE = "Synthetic sample: generated teeth, simulated examiners."
"""What every view of a synthetic study says."""

ConsensusMethod = Literal["majority", "staple"]
DetectorMethod = Literal["network", "threshold"]
Purpose = Literal["measure", "label"]


class Protocol(Frozen):
    """The settings that all of a study's examiners and analyses share.

    It cannot be changed in place: `study.amend(folds=5)` stores and records a change.

    Attributes
    ----------
    format : {1, 2}
        The version of the study folder's layout.
    id : str
        Tells this study's reading packs from another's.
    scale : str
        The name of the scale. `Study.scale` is the scale itself.
    scale_file : {"scale.toml"} or None
        The study's own copy of the scale. An older study has none, and uses the
        built-in scale of that name.
    purpose : {"measure", "label"}
        To measure examiners and models, or to label a training set with every aid.
    consensus : {"majority", "staple"}
        How the examiners' outlines are combined.
    quorum : int or None
        The readings that a consensus needs. None is more than half of the examiners.
    detector : {"network", "threshold"}
    tuned_model : str or None
        The result that holds a fine-tuned network, used in place of the shipped one.
    overlap : {"dice", "iou", "share"}
        How a detection's overlap with the reference is measured.
    overlap_above : float
        A detection is correct when that overlap, from 0 to 1, is more than this.
    non_inferiority_margin : float or None
        How far a model's sensitivity or specificity may fall below the examiners' mean
        and still count as no worse: 0.1 is ten points.
    folds : int
        Of the classifiers' cross-validation.
    positive_class : {"cavitated", "non-cavitated"}
        Which class the classifiers' sensitivity is of.
    published_outlines : {"detector", "reference"}
        Whose outlines the as-published view measures. End to end, they are always the
        detector's.
    cnn_epochs, cnn_learning_rate, cnn_pixels : int, float, int
        How the CNNs that are compared with the classifiers are trained, and the side
        of their input.
    seed : int
        For reading orders, rounds, folds and bootstrap samples.
    click_to_outline : bool
        False switches click to outline off even where the purpose allows it.
    gummy : str
        What the examiners of a smile study are to call gummy.
    synthetic : bool
        The photos are generated and the examiners simulated, as every view must say.

    Examples
    --------
    Its repr has the scale, the purpose, and whatever differs from the defaults.

    >>> Protocol(scale="binary", folds=5)
    Protocol(scale='binary', purpose='measure', folds=5)
    """

    format: Literal[1, 2] = 2
    id: str = ""
    scale: str = "icdas"
    scale_file: Literal["scale.toml"] | None = None
    purpose: Purpose = "measure"
    consensus: ConsensusMethod = "majority"
    quorum: PositiveInt | None = None
    detector: DetectorMethod = "network"
    tuned_model: str | None = Field(None, pattern=r"^[0-9a-f]{16}$")
    overlap: OverlapMeasure = "dice"
    overlap_above: float = Field(0.6, ge=0, lt=1)
    non_inferiority_margin: float | None = Field(None, gt=0, le=0.5)
    folds: int = Field(10, ge=2, le=20)
    positive_class: Literal["cavitated", "non-cavitated"] = "cavitated"
    published_outlines: Literal["detector", "reference"] = "detector"
    cnn_epochs: int = Field(10, ge=1, le=200)
    cnn_learning_rate: float = Field(1e-4, gt=0, le=0.1)
    cnn_pixels: int = Field(80, ge=32, le=448)
    seed: NonNegativeInt = 0
    click_to_outline: bool = True
    gummy: str = (
        "3 mm or more from the gum margin of the upper central incisors to the lower "
        "edge of the upper lip, at the widest smile"
    )
    synthetic: bool = False

    def __repr__(self) -> str:
        shown = {"scale": self.scale, "purpose": self.purpose}
        shown |= self.model_dump(exclude_defaults=True, exclude={"id", "scale_file"})
        settings = ", ".join(f"{name}={value!r}" for name, value in shown.items())
        return f"Protocol({settings})"

    @property
    def offers_click_to_outline(self) -> bool:
        """Whether examiners and the panel may have outlines proposed from clicks.

        The tool and the detector learnt from the same outlines, so a clicked outline
        flatters the detector, and makes examiners look more alike than they are.
        """
        return self.purpose == "label" and self.click_to_outline

    @model_validator(mode="before")
    @classmethod
    def _labelling_needs_format_2(cls, settings: Any) -> Any:
        if isinstance(settings, dict) and settings.get("purpose") == "label":
            return settings | {"format": 2}
        return settings

    @model_serializer(mode="wrap")
    def _format_1_has_no_purpose(self, dump: SerializerFunctionWrapHandler) -> Any:
        settings = dump(self)
        if self.format == 1:
            settings.pop("purpose", None)
        return settings


def read_protocol(folder: Path) -> Protocol:
    """The protocol of the study in `folder`."""
    path = folder / PROTOCOL_FILE
    if path.is_file():
        return read_protocol_file(path)
    copies = conflicted_copies(folder)
    if copies:
        raise UserError(
            f"{folder} has no {PROTOCOL_FILE}, only the copy '{copies[0].name}'; "
            "wait for the shared folder to finish syncing, or rename the copy to "
            f"{PROTOCOL_FILE}."
        )
    raise UserError(
        f"{folder} is not a study; choose the folder that was made for the study, "
        f"which holds a file called {PROTOCOL_FILE}."
    )


def read_protocol_file(path: Path) -> Protocol:
    """The protocol in a TOML file. One that is cut off is refused, not filled in."""
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise DamagedFile(path) from error
    version = settings.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise UserError(
            f"{path.parent} is a study of the newer format {version}; "
            "update napari-dental."
        )
    try:
        protocol = Protocol.model_validate(settings)
    except ValidationError as error:
        first_error = error.errors()[0]
        setting = first_error["loc"][0]
        raise UserError(
            f"Correct the setting '{setting}' in {path}: {first_error['msg']}."
        ) from error
    if not protocol.scale_file and protocol.scale not in built_in_names():
        raise UserError(
            f"Correct the setting 'scale' in {path}: '{protocol.scale}' is no "
            "built-in scale."
        )
    for needed in ("format", "scale", LAST_SETTING):
        if needed not in settings:
            raise UserError(
                f"{path} is damaged or cut off, as it has no '{needed}' line; wait for "
                "the shared folder to finish syncing, or restore the file from a "
                "backup or the shared folder's history."
            )
    return protocol


def write_protocol(folder: Path, protocol: Protocol) -> None:
    settings = protocol.model_dump(exclude_none=True)
    settings[LAST_SETTING] = settings.pop(LAST_SETTING)  # moves it to the end
    write_file(folder, folder / PROTOCOL_FILE, tomli_w.dumps(settings).encode())


def require_format_2(folder: Path) -> None:
    """Mark a study as format 2, before writing what an older version would misread."""
    if read_protocol(folder).format == FORMAT:
        return
    check_consent(folder)
    # Read again, as a colleague may have changed a rule while the user was asked.
    write_protocol(folder, read_protocol(folder).with_changes(format=FORMAT))


def conflicted_copies(folder: Path) -> list[Path]:
    """The copies of ``study.toml`` that a sync tool has left, however it names them."""
    stem = Path(PROTOCOL_FILE).stem
    copies = []
    for name in names_in(folder):
        lowered = name.casefold()
        is_toml = lowered.endswith(".toml") or ".toml.conflict" in lowered
        if stem in lowered and is_toml and name != PROTOCOL_FILE:
            copies.append(folder / name)
    return copies
