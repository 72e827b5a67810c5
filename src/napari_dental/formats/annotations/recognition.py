"""Which format a file or folder of annotations is in."""

import re
from pathlib import Path
from typing import Literal

from napari_dental.errors import UserError
from napari_dental.formats.annotations import masks
from napari_dental.formats.annotations.class_lists import LIST_FILES
from napari_dental.formats.annotations.parsing import starts_with_match
from napari_dental.imaging.finding import find_files

Format = Literal["masks", "coco", "yolo", "labelme", "cvat", "label-studio", "table"]

TITLES: dict[Format, str] = {
    "masks": "mask files",
    "coco": "COCO",
    "yolo": "YOLO",
    "labelme": "LabelMe",
    "cvat": "CVAT XML",
    "label-studio": "Label Studio",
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
_YOLO_LINE = r"\A\s*\d+(\.0+)?[ \t]+[-\d.]"
_YOLO_LINE_OR_EMPTY = rf"{_YOLO_LINE}|\A\s*\Z"
_NOT_LABELS = re.compile(
    r"classes|train|val|valid|test|readme.*|licen[cs]e", re.IGNORECASE
)
_LABELME = r'"(shapes|imageData)"\s*:'
_COCO = r'"(images|annotations)"\s*:\s*\['
_LABEL_STUDIO = r'"result"\s*:\s*\[|\A\s*\[[\s\S]*"(annotations|annotation_id)"\s*:'
_LABEL_STUDIO_PNG = re.compile(r"task-\d+-annotation-\d+-")


def recognise(source: Path) -> tuple[Format, list[Path]]:
    """The format, and the files to read.

    Masks come last, as other formats keep PNG photos beside them.
    """
    suffix = source.suffix.lower() if source.is_file() else ""
    if suffix == ".zip":
        raise UserError(f"{source} is a ZIP file; unpack it, and import the folder.")
    if suffix in (".yaml", ".yml") or (suffix and source.name in LIST_FILES):
        return recognise(source.parent)
    is_yolo = suffix == ".txt" and starts_with_match(source, _YOLO_LINE_OR_EMPTY)
    if suffix in _TABLES and not is_yolo:
        return "table", [source]

    files = find_files(source, (".json", ".xml", ".txt", *masks.SUFFIXES))
    json = _ending_in(files, ".json")
    images = _ending_in(files, *masks.SUFFIXES)
    label_studio = _matching(json, _LABEL_STUDIO)
    # Of a format with a file for each photo, all are read: a damaged one must not
    # pass for an unread photo.
    is_labelme = any(starts_with_match(file, _LABELME) for file in json)
    found: dict[Format, list[Path]] = {
        "labelme": json if is_labelme else [],
        "coco": sorted(set(_matching(json, _COCO)) - set(label_studio)),
        "cvat": _matching(_ending_in(files, ".xml"), r"<annotations\b"),
        "label-studio": label_studio,
        "yolo": _yolo_labels(source, _ending_in(files, ".txt"), bool(images)),
    }
    formats = [name for name in found if found[name]]
    if len(formats) > 1:
        kinds = " and ".join(TITLES[name] for name in formats)
        raise UserError(
            f"{source} holds {kinds} files; choose the file or folder of one of them."
        )
    if formats:
        return formats[0], found[formats[0]]
    if images and all(_LABEL_STUDIO_PNG.match(image.name) for image in images):
        raise UserError(
            f"{source} holds Label Studio's PNG export, which does not name the "
            "photos; export the project as JSON instead."
        )
    if images:
        return "masks", images
    raise UserError(
        f"{source} holds no annotations; choose PNG or TIFF masks, COCO, YOLO, "
        "LabelMe, CVAT's XML, Label Studio's JSON, or a table of grades."
    )


def _yolo_labels(source: Path, text: list[Path], has_images: bool) -> list[Path]:
    labels = [file for file in text if _may_be_labels(file)]
    # Sound photos have empty label files. But an empty note among masks is no reason
    # to pass the masks over.
    is_data_set = (source / "data.yaml").exists() or (source / "notes.json").exists()
    sign = _YOLO_LINE if has_images and not is_data_set else _YOLO_LINE_OR_EMPTY
    return labels if any(starts_with_match(file, sign) for file in labels) else []


def _may_be_labels(file: Path) -> bool:
    if file.name in LIST_FILES or file.parent.parent.name == "ImageSets":
        return False
    return not _NOT_LABELS.fullmatch(file.stem) or starts_with_match(file, _YOLO_LINE)


def _ending_in(files: list[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix.lower() in suffixes]


def _matching(files: list[Path], pattern: str) -> list[Path]:
    return [file for file in files if starts_with_match(file, pattern)]
