"""Taking a patient out of the JSON of a record that is also about others."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from napari_dental.study.erasure.markers import Mention
from napari_dental.study.readings.examiner_names import name_key

MASK = "*"
_FREE_TEXT_FIELDS = ("why", "reason")
_SHORTEST_WORD = 3  # a shorter id, such as "7", may mean anything in a sentence

Keys = tuple[str | int, ...]


def without_photos(record: Any, photos: Collection[str]) -> Any:
    """A copy of a record in which these ids are no list's item and no dict's key."""
    cleaned = _without_ids(record, photos)
    if _corrected_photos(record) and not _corrected_photos(cleaned):
        cleaned["why"] = ""  # the reason can only have been about the patient
    return cleaned


class PatientWords:
    """Finds a patient's id and the names of their photos in a record."""

    def __init__(self, patient: str | None, photo_names: Iterable[str]) -> None:
        self._key = name_key(patient) if patient else None
        words = [patient or "", *photo_names]
        patterns = [
            r"\s+".join(re.escape(part) for part in word.split())
            for word in sorted(set(words), key=len, reverse=True)
            if len(word) >= _SHORTEST_WORD
        ]
        any_word = "|".join(patterns) or "(?!)"
        # Unlike \b, this finds "P07" in "P07_36".
        self._word = re.compile(rf"(?<![^\W_])(?:{any_word})(?![^\W_])", re.IGNORECASE)

    def is_patient(self, text: str | None) -> bool:
        """Whether this is their id, whatever its case and spacing."""
        return text is not None and name_key(text) == self._key

    def is_patient_of(self, record: Any) -> bool:
        """Whether a photo's record is filed under them."""
        return isinstance(record, dict) and self.is_patient(record.get("patient"))

    def are_in(self, text: str) -> bool:
        return self._word.search(text) is not None

    def mentions(
        self, file: str, record: Any, more_fields: Collection[str] = ()
    ) -> list[Mention]:
        """Where a record names them. `more_fields` are searched like a reason."""
        found = []
        for keys, text in _texts(record, ()):
            field = keys[-1] if keys else None
            if field == "patient" and self.is_patient(text):
                found.append(Mention(file=file, keys=keys))
            elif self._key and text == f"patient {self._key}":  # a `Photo.unit`
                span = (len("patient "), len(text))
                found.append(Mention(file=file, keys=keys, span=span))
            elif field in _FREE_TEXT_FIELDS or field in more_fields:
                for word in self._word.finditer(text):
                    found.append(Mention(file=file, keys=keys, span=word.span()))
        return found


def overwrite(record: Any, mention: Mention) -> None:
    """Remove a mention from a record, in place. Doing so twice changes nothing."""
    holder = record
    try:
        for key in mention.keys[:-1]:
            holder = holder[key]
        text = holder[mention.keys[-1]]
    except (LookupError, TypeError):
        return  # that part has gone with a later erasure
    if not isinstance(text, str):
        return
    if mention.span is None:
        holder[mention.keys[-1]] = None
        return
    start, end = mention.span
    mask = MASK * len(text[start:end])
    holder[mention.keys[-1]] = text[:start] + mask + text[end:]


def _without_ids(value: Any, ids: Collection[str]) -> Any:
    if isinstance(value, dict):
        return {
            key: _without_ids(item, ids)
            for key, item in value.items()
            if key not in ids
        }
    if isinstance(value, list):
        return [
            _without_ids(item, ids)
            for item in value
            if not (isinstance(item, str) and item in ids)
        ]
    return value


def _corrected_photos(record: Any) -> Any:
    """The photos of an entry of the history, or None for any other record."""
    if isinstance(record, dict) and isinstance(record.get("details"), dict):
        return record["details"].get("photos")
    return None


def _texts(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    """Every string within a JSON value, with the way to it."""
    if isinstance(value, str):
        yield keys, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, (*keys, key))
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _texts(item, (*keys, position))
