"""How large a table or an annotation file may be. The limits on photos are in `imaging`."""

from pathlib import Path

from napari_dental.errors import UserError

TABLE_MEGABYTES = 50
MOST_CELLS = 2_000_000
ANNOTATION_MEGABYTES = 250


def check_size(path: Path, size: int, megabytes: int) -> None:
    if size > megabytes * 1_000_000:
        raise UserError(
            f"{path} holds more than the limit of {megabytes} MB; split it into smaller files."
        )
