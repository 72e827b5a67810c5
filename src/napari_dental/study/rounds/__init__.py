"""Rounds after the first: re-tests and calibrations."""

from napari_dental.study.rounds.round import Round

__all__ = ["Round"]
