"""The last change that can be taken back."""

from napari_dental.study.history.undoing import last_undoable as last_change

__all__ = ["last_change"]
