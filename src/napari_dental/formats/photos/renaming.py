"""How Label Studio and Roboflow change a photo's file name, and how to see past it."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from napari_dental.imaging import SUFFIXES

# Label Studio stores an upload as <8 hex digits>-<name>. Its exports put two
# underscores there instead when the photo came from a folder or a cloud store.
_PREFIX = re.compile(r"([0-9a-f]{8})(?:-|__)(?=.)")
_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d|[0-3]\d[0-3]\d(19|20)\d\d")
_LABEL_STUDIO_ADDRESS = re.compile(
    r"(?:https?://[^/]+)?/data/(?:upload/(?:\d+/)?|local-files/?\?d=)"
)
_EXTENSIONS = "|".join(suffix[1:] for suffix in sorted(SUFFIXES))
_ROBOFLOW = re.compile(rf"(.+?)(?:_({_EXTENSIONS}))?\.rf\.[0-9a-z]{{20,32}}")


def path_in(address: str) -> str:
    """The path in a web address or one of Label Studio's. Other text is kept."""
    served = _LABEL_STUDIO_ADDRESS.match(address)
    if served:
        return unquote(address[served.end() :])
    if re.match(r"(https?|file)://", address):
        without_query = address.partition("?")[0]
        return unquote(without_query)
    return address


def prefix_of(stem: str) -> str:
    """The eight hex digits that a name starts with, or "" if it has none."""
    found = _PREFIX.match(stem)
    return found[1] if found else ""


def any_random_prefix(stems: Iterable[str]) -> bool:
    """Whether a prefix has a letter in it, which no date or record number has."""
    prefixes = map(prefix_of, stems)
    return any(prefix and not prefix.isdecimal() for prefix in prefixes)


def starts_with_date(stem: str) -> bool:
    return bool(_DATE.fullmatch(prefix_of(stem)))


def before_label_studio(stem: str) -> str:
    """``before_label_studio("1a2b3c4d-img_1")`` is "img_1"."""
    found = _PREFIX.match(stem)
    return unquote(stem[found.end() :]) if found else stem


def before_roboflow(stem: str) -> tuple[str, str]:
    """The stem and suffix that "a_png.rf.<hash>" once had: "a" and ".png".

    Any other stem comes back as it is, with no suffix.
    """
    found = _ROBOFLOW.fullmatch(stem)
    if not found:
        return stem, ""
    suffix = f".{found[2]}" if found[2] else ""
    return found[1], suffix


def plain_spellings(stem: str) -> list[str]:
    """A stem without the spaces and punctuation that the tools replace or drop."""
    as_uploaded = re.sub(r"[^-\w.]", "", stem.replace(" ", "_"))
    spellings = [
        re.sub(r"[\W_]+", "-", spelling).strip("-") for spelling in (stem, as_uploaded)
    ]
    return list(dict.fromkeys(filter(None, spellings)))
