"""The studies that were last opened on this computer."""

from pathlib import Path

from napari_dental.widgets.common.workspace import local_settings

MOST_REMEMBERED = 6
_SETTING = "recent studies"


def recent_studies() -> list[Path]:
    """The latest first. They are not looked for, as their drive may be asleep."""
    return [Path(folder) for folder in local_settings().value(_SETTING, [], list)]


def remember_study(folder: Path) -> None:
    others = [recent for recent in recent_studies() if recent != folder]
    _store([folder, *others][:MOST_REMEMBERED])


def forget_study(folder: Path) -> None:
    _store([recent for recent in recent_studies() if recent != folder])


def _store(folders: list[Path]) -> None:
    local_settings().setValue(_SETTING, [str(folder) for folder in folders])
