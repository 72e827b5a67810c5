"""What every annotation format is read into, and written from."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from napari_dental.errors import UserError
from napari_dental.formats.limits import ANNOTATION_MEGABYTES, check_size
from napari_dental.marking import Marking
from napari_dental.outline import Outline, Shape

Draw = Callable[[Shape], Outline]
"""Outlines a region on a photo of that size. It raises `ValueError`, in the user's words, if it cannot."""


class Region(NamedTuple):
    """One shape in a file. It is drawn only if its class turns out to matter."""

    label: str
    """Its class or value, as the user would give it to --map."""
    draw: Draw
    says: str | None = None
    """The name of the class, if that is not the label itself; empty if the file does not say."""


class Drawing(NamedTuple):
    """All that a file has on one photo."""

    shape: Shape | None
    """The size of the image that it was drawn on, if the format records it."""
    regions: list[Region]
    assumed: bool = False
    """What the regions say is only the convention, as in a mask that records no scale."""


class Entry(NamedTuple):
    """A photo that a source lists. Its drawing is read only if the study has the photo."""

    name: str
    file: Path
    read: Callable[[], Drawing]


class Exported(NamedTuple):
    """A photo on its way out."""

    stem: str
    image: Path
    shape: Shape
    marking: Marking

    @property
    def image_name(self) -> str:
        return self.stem + self.image.suffix


Files = Iterator[tuple[str, bytes | Path]]
"""An export: each file's path within it, and its content or the file to copy."""


class Foreign(BaseModel):
    """Part of another tool's JSON file, which may hold more than is read here."""

    model_config = ConfigDict(
        allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


Document = TypeVar("Document", bound=Foreign)


def read_text(path: Path) -> str:
    check_size(path, path.stat().st_size, ANNOTATION_MEGABYTES)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not saved as UTF-8; save or export it again as UTF-8."
        ) from error


def read_json(path: Path, kind: type[Document], format_name: str) -> Document:
    try:
        return kind.model_validate_json(read_text(path))
    except ValidationError as error:
        wrong = error.errors()[0]
        where = ".".join(map(str, wrong["loc"][:4]))
        raise UserError(
            f"{path} is not a complete {format_name} file ({f'{where}: ' if where else ''}{wrong['msg']}); "
            "export it again."
        ) from error


def graded(label: str, attributes: Mapping[str, object], draw: Draw) -> Region:
    """A region whose grade may be in an attribute, as CVAT lets users keep it."""
    for name, value in attributes.items():
        if re.search("icdas|grade|severity", name, re.IGNORECASE) and value not in (
            "",
            None,
        ):
            grade = re.sub(r"^(\d)\.0$", r"\1", str(value))
            says = (
                f"ICDAS {grade}"
                if "icdas" in name.casefold() and grade.isdecimal()
                else grade
            )
            return Region(f"{label} {grade}", draw, says)
    return Region(label, draw)


def no_outline(kind: str) -> Draw:
    def refuse(shape: Shape) -> NoReturn:
        raise ValueError(f"is a {kind}, not an outline")

    return refuse
