"""Parsing the text, JSON, XML and YAML of other tools, within limits."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from napari_dental.errors import UserError
from napari_dental.formats.annotations import limits

_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Foreign(BaseModel):
    """Part of another tool's JSON file, which may hold more than is read here."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


Document = TypeVar("Document", bound=Foreign)


def read_text(path: Path, megabytes: int = limits.FILE_MEGABYTES) -> str:
    """Text in UTF-8, UTF-16, or else Windows-1252, as LabelMe saved it on Windows.

    Another code page garbles only letters outside ASCII. Such a class is then asked
    about, and such a photo is listed as not found.
    """
    limits.check_size(path, path.stat().st_size, megabytes)
    content = path.read_bytes()
    is_utf_16 = content.startswith(_UTF_16_MARKS)
    for encoding in ["utf-16"] if is_utf_16 else ["utf-8-sig", "cp1252"]:
        try:
            return content.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise UserError(f"{path} is not saved as UTF-8; save or export it again as UTF-8.")


def starts_with_match(path: Path, pattern: str) -> bool:
    """Whether a regular expression is found in the first megabyte of a file."""
    with path.open("rb") as file:
        start = file.read(1_000_000)
    encoding = "utf-16" if start.startswith(_UTF_16_MARKS) else "utf-8-sig"
    return bool(re.search(pattern, start.decode(encoding, errors="replace")))


def read_class_file(path: Path) -> str:
    if path.stat().st_size > limits.CLASS_LIST_KILOBYTES * 1000:
        raise UserError(
            f"{path} holds more than the limit of {limits.CLASS_LIST_KILOBYTES} kB "
            "for a list of classes; keep only the class names in it."
        )
    return read_text(path)


def folders_around(folder: Path, source: Path, beyond: int) -> Iterator[Path]:
    """`folder` and those above it, as far as `beyond` levels above `source`."""
    folder = folder.absolute()
    top = source.absolute() if source.is_dir() else source.absolute().parent
    levels_inside = len(folder.parts) - len(top.parts)
    folder = folder.resolve()
    yield folder
    yield from folder.parents[: levels_inside + beyond]


def parse_json(path: Path, format_name: str) -> Any:
    text = read_text(path)
    # Counted before parsing, which takes many times the memory of the text.
    counts = (
        (text.count(","), limits.MOST_JSON_VALUES, "values"),
        (text.count('"') // 2, limits.MOST_JSON_TEXTS, "texts"),
        (text.count("["), limits.MOST_JSON_LISTS, "lists"),
        (text.count("{"), limits.MOST_JSON_OBJECTS, "objects"),
    )
    for found, limit, what in counts:
        if found > limit:
            raise _too_many(path, limit, what)
    try:
        return from_json(text)  # which refuses more than 200 levels
    except ValueError as error:
        raise _incomplete(path, format_name, str(error)) from error


def validated(
    content: object, kind: type[Document], path: Path, format_name: str
) -> Document:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        wrong = error.errors(include_input=False)[0]
        where = ".".join(map(str, wrong["loc"][:4]))
        why = f"{where}: {wrong['msg']}" if where else "it holds something else"
        raise _incomplete(path, format_name, why) from error


def read_json(path: Path, kind: type[Document], format_name: str) -> Document:
    return validated(parse_json(path, format_name), kind, path, format_name)


def read_xml(path: Path) -> ElementTree.Element:
    text = read_text(path)
    if "<!DOCTYPE" in text:  # its entities could expand without end
        raise UserError(
            f"{path} has a DOCTYPE, which CVAT never writes; export it again."
        )
    if text.count("<") + text.count("=") > limits.MOST_XML_PARTS:
        raise _too_many(path, limits.MOST_XML_PARTS, "tags and attributes")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise UserError(
            f"{path} is not complete XML ({error}); export it again."
        ) from error
    if root.find("/".join(["*"] * limits.MOST_XML_LEVELS)) is not None:
        raise UserError(
            f"{path} is nested deeper than the limit of {limits.MOST_XML_LEVELS} "
            "levels; export it again."
        )
    return root


def read_yaml(path: Path) -> object:
    """A YAML file's content, with every value left as text."""
    text = read_class_file(path)
    try:
        return yaml.load(text, yaml.BaseLoader)
    except RecursionError as error:
        raise UserError(
            f"{path} is nested too deeply for a list of classes; "
            "give 'names' one name for each class."
        ) from error
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML; correct it.") from error


def _incomplete(path: Path, format_name: str, why: str) -> UserError:
    return UserError(
        f"{path} is not a complete {format_name} file ({why}); export it again."
    )


def _too_many(path: Path, limit: int, what: str) -> UserError:
    return UserError(
        f"{path} holds more than the limit of {limit:,} {what}; "
        "export fewer photos at a time."
    )
