"""The history in words: one list of who changed what, when and why."""

from dataclasses import dataclass
from datetime import datetime

from napari_dental.study.decisions import DecisionLog, PanelAction
from napari_dental.study.folder import Study
from napari_dental.study.history.log import HistoryEntry
from napari_dental.study.history.undoing import correction_in
