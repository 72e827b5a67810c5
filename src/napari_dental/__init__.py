"""Blind annotation, agreement and caries detection for dental photographs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from napari_dental.caries.clicks import outline_lesion
    from napari_dental.study import Study

__version__ = "0.1.0"
__all__ = ["Study", "outline_lesion"]

_HOMES = {"Study": "study", "outline_lesion": "caries.clicks"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line and napari start without NumPy or the models."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
