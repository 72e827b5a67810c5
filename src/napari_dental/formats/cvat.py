"""CVAT for images 1.1, an XML format that is read but not written."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from napari_dental.errors import UserError
from napari_dental.formats.drawing import Drawing, Entry, graded, read_text
from napari_dental.formats.geometry import alternating, ellipse, fill, paste, rectangle
from napari_dental.outline import Outline, Shape


def read(files: Sequence[Path]) -> list[Entry]:
    entries = []
    for path in files:
        try:
            root = ElementTree.fromstring(read_text(path))
        except ElementTree.ParseError as error:
            raise UserError(
                f"{path} is not complete XML ({error}); export it again."
            ) from error
        if root.tag != "annotations" or root.find("track") is not None:
            raise UserError(
                f"{path} is not in the format 'CVAT for images 1.1'; export it as that."
            )
        entries += [
            Entry(image.get("name", ""), path, partial(_read_image, image))
            for image in root.findall("image")
        ]
    return entries


def _read_image(image: ElementTree.Element) -> Drawing:
    height, width = image.get("height", ""), image.get("width", "")
    regions = [
        graded(
            drawn.get("label", ""),
            {
                attribute.get("name", ""): attribute.text
                for attribute in drawn.findall("attribute")
            },
            partial(_draw, drawn),
        )
        for drawn in image
    ]
    return Drawing(
        (int(height), int(width)) if height.isdecimal() and width.isdecimal() else None,
        regions,
    )


def _draw(drawn: ElementTree.Element, shape: Shape) -> Outline:
    def numbers(*names: str) -> list[float]:
        try:
            return [
                float(n)
                for name in names
                for n in drawn.attrib[name].replace(";", ",").split(",")
            ]
        except (KeyError, ValueError) as error:
            raise ValueError("has missing or damaged coordinates") from error

    turn = numbers("rotation") if "rotation" in drawn.attrib else []
    match drawn.tag:
        case "polygon":
            return fill(numbers("points"), shape)
        case "box":
            return fill(rectangle(*numbers("xtl", "ytl", "xbr", "ybr"), *turn), shape)
        case "ellipse":
            return fill(ellipse(*numbers("cx", "cy", "rx", "ry"), *turn), shape)
        case "mask":  # its runs go along the rows of its own box
            top, left, height, width, *runs = map(
                int, numbers("top", "left", "height", "width", "rle")
            )
            if height > 2 * shape[0] or width > 2 * shape[1]:
                raise ValueError("lies outside the photo")
            return paste(
                alternating(runs, (height, width)).to_array() > 0, top, left, shape
            )
    raise ValueError(f"is a {drawn.tag}, not an outline")
