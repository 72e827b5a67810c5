"""Which format a file or folder of annotations is in."""

import re
from pathlib import Path
from typing import Literal

from napari_dental.errors import UserError
from napari_dental.formats import masks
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
_TABLES = (
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".xlsb",
    ".ods",
    ".numbers",
)
_YOLO_LINE, _EMPTY = r"\A\s*\d+(\.0+)?[ \t]+[-\d.]", r"\A\s*\Z"
_NOT_LABELS = re.compile(
    r"classes|train|val|valid|test|readme.*|licen[cs]e", re.IGNORECASE
)


def recognise(source: Path) -> tuple[Format, list[Path]]:
    """The format, and the files to read. Masks come last, as other formats keep PNG photos beside them."""
    suffix = source.suffix.lower() if source.is_file() else ""
    if suffix == ".zip":
        raise UserError(f"{source} is a ZIP file; unpack it, and import the folder.")
    if suffix in _TABLES and not (
        suffix == ".txt" and _has(source, rf"{_YOLO_LINE}|{_EMPTY}")
    ):
        return "table", [source]
    if suffix in (".yaml", ".yml"):
        return recognise(source.parent)
    files = find_files(source, (".json", ".xml", ".txt", *masks.SUFFIXES))
    json, xml, text, images = (
        [file for file in files if file.suffix.lower() in suffixes]
        for suffixes in ([".json"], [".xml"], [".txt"], masks.SUFFIXES)
    )
    labels = [
        file
        for file in text
        if not _NOT_LABELS.fullmatch(file.stem) or _has(file, _YOLO_LINE)
    ]
    # Sound photos have empty label files; but an empty note among masks is no reason to pass them over.
    yolo = (
        _YOLO_LINE
        if images and not (source / "data.yaml").exists()
        else rf"{_YOLO_LINE}|{_EMPTY}"
    )
    # Of a format with a file for each photo, all are read: a damaged one must not pass for an unread photo.
    found: dict[Format, list[Path]] = {
        "labelme": json
        if any(_has(file, r'"(shapes|imageData)"\s*:') for file in json)
        else [],
        "coco": [
            file
            for file in json
            if _has(file, r'"(images|annotations|categories)"\s*:\s*\[')
        ],
        "cvat": [file for file in xml if _has(file, r"<annotations\b")],
        "yolo": labels if any(_has(file, yolo) for file in labels) else [],
    }
    if len(formats := [name for name in found if found[name]]) > 1:
        kinds = " and ".join(TITLES[name] for name in formats)
        raise UserError(
            f"{source} holds {kinds} files; choose the file or folder of one of them."
        )
    if formats:
        return formats[0], found[formats[0]]
    if images:
        return "masks", images
    raise UserError(
        f"{source} holds no annotations; choose PNG or TIFF masks, COCO, YOLO, LabelMe, CVAT's XML, "
        "or a table of grades."
    )


def _has(path: Path, pattern: str) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return bool(re.search(pattern, file.read(1_000_000)))
