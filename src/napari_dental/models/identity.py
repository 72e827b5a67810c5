"""The model files and settings that a model's stored answers and tags are filed by."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def file_digest(path: Path) -> str:
    """The SHA-256 of a shipped model. It is cached, as the loaded model is."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def changes_since_format_1(
    now: Mapping[str, object], format_1: Mapping[str, object]
) -> tuple[tuple[str, object], ...]:
    """The dependencies that differ from `format_1`, to be added to an identity.

    Format 1 filed tags and answers under identities that left these out. Naming only
    what has changed keeps them found for as long as the model is truly the same.
    """
    return tuple(
        (name, value) for name, value in now.items() if value != format_1[name]
    )
