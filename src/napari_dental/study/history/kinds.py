"""Every kind of correction that a study's history can hold."""

from napari_dental.study.corrections.kinds import (
    PhotosAdded,
    PhotosBroughtBack,
    PhotosEdited,
    PhotosExcluded,
    PhotoSplit,
    ViewsTied,
)
from napari_dental.study.history.correction import Correction
from napari_dental.study.history.pack_followed import PackFollowed
from napari_dental.study.imported_answers import ModelImported
from napari_dental.study.readings.handover_record import ReadingsHandedOver
from napari_dental.study.readings.import_record import ReadingsImported
from napari_dental.study.readings.roster_corrections import ROSTER_KINDS
from napari_dental.study.rules.change_log import Change
from napari_dental.study.rules.scale_change import ScaleChange

KINDS: tuple[type[Correction], ...] = (
    # The rules, the rounds and the photos
    Change,
    ScaleChange,
    PhotosAdded,
    PhotosBroughtBack,
    PhotosEdited,
    PhotosExcluded,
    PhotoSplit,
    ViewsTied,
    PackFollowed,
    # The examiners and their imports
    *ROSTER_KINDS,
    ReadingsHandedOver,
    ReadingsImported,
    ModelImported,
)
