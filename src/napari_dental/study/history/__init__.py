"""Who changed what, when and why: the one history by which anything is undone.

A correction is a record. The study is its photos and readings with the corrections
that are in force applied.
"""

from napari_dental.study.history.correction import Correction, Signature
from napari_dental.study.history.log import History, HistoryEntry

__all__ = ["Correction", "History", "HistoryEntry", "Signature"]
