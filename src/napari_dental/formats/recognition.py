"""Which format a file or folder of annotations is in."""

import re
from pathlib import Path
from typing import Literal

from napari_dental.errors import UserError
from napari_dental.formats import masks, yolo
from napari_dental.imaging.finding import find_files

Format = Literal["masks", "coco", "yolo", "labelme", "cvat", "table"]

TITLES: dict[Format, str] = {
    "masks": "mask files",
    "coco": "COCO",
    "yolo": "YOLO",
    "labelme": "LabelMe",
    "cvat": "CVAT XML",
    "table": "a table of grades",
}
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
_YOLO_LINE = r"\A\s*(\d+(\.0+)?[ \t]+[-\d.]|\Z)"


def recognise(source: Path) -> tuple[Format, list[Path]]:
    """The format, and the files to read. Masks come last, as other formats keep PNG photos beside them."""
    suffix = source.suffix.lower() if source.is_file() else ""
    if suffix == ".zip":
        raise UserError(f"{source} is a ZIP file; unpack it, and import the folder.")
    if suffix in _TABLES and not (suffix == ".txt" and _has(source, _YOLO_LINE)):
        return "table", [source]
    if suffix in (".yaml", ".yml"):
        return recognise(source.parent)
    files = find_files(source, (".json", ".xml", ".txt", *masks.SUFFIXES))
    json, xml = ([file for file in files if file.suffix.lower() == kind] for kind in (".json", ".xml"))
    labelme = [file for file in json if _has(file, r'"shapes"\s*:|"imagePath"\s*:|\A\s*\Z')]
    labels = yolo.label_files(files)
    found: dict[Format, list[Path]] = {
        "labelme": labelme,
        "coco": [file for file in json if _has(file, r'"(images|annotations|categories)"\s*:\s*\[')],
        "cvat": [file for file in xml if _has(file, r"<annotations\b")],
        "yolo": labels if any(_has(file, _YOLO_LINE) for file in labels) else [],
    }
    if len(formats := [name for name in found if found[name]]) > 1:
        kinds = " and ".join(TITLES[name] for name in formats)
        raise UserError(f"{source} holds {kinds} files; choose the file or folder of one of them.")
    if formats:
        # A LabelMe file too damaged to recognise must be named, not taken for a photo left unread.
        return formats[0], json if labelme else found[formats[0]]
    if images := [file for file in files if file.suffix.lower() in masks.SUFFIXES]:
        return "masks", images
    raise UserError(
        f"{source} holds no annotations; choose PNG or TIFF masks, COCO, YOLO, LabelMe, CVAT's XML, "
        "or a table of grades."
    )


def _has(path: Path, pattern: str) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(re.search(pattern, file.read(1_000_000)))
