"""How large an annotation file may be. Photos and tables have limits of their own."""

from pathlib import Path

from napari_dental.errors import UserError


def check_size(path: Path, size: int, megabytes: int) -> None:
    if size > megabytes * 1_000_000:
        raise UserError(
            f"{path} holds more than the limit of {megabytes} MB; split it into smaller files."
        )
