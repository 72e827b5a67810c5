"""The panel's minutes. Each is a file that is never rewritten, so nothing is lost and nothing conflicts."""

import secrets
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from napari_dental.frozen import Frozen
from napari_dental.marking import Marking
from napari_dental.study.files import is_unset
from napari_dental.study.folder import Study
from napari_dental.study.photos import PhotoId


class Minute(Frozen):
    """One act of the panel on one photo."""

    photo: PhotoId
    act: Literal["decided", "withdrawn", "referred"]
    who: str
    why: str = ""
    when: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    marking: Marking | None = None
    """What was decided, on the study's own scale."""
    readings: dict[str, str] | None = None
    """A fingerprint of each reading that the panel had before it. An outside reference has none."""
    after_detector: bool = False
    clicked_outline: bool = Field(default=False, exclude_if=is_unset)
    """Whether the panel accepted an outline that was proposed from its clicks."""
    number: int = 1
    """Its place among the photo's minutes, which holds even where two computers' clocks disagree."""

    @property
    def is_outside_reference(self) -> bool:
        """Whether it is a grade from a table, such as histology, and not the panel's."""
        return self.act == "decided" and self.readings is None

    @model_validator(mode="after")
    def _decides_a_grade(self) -> Self:
        if (self.act == "decided") != (
            self.marking is not None and self.marking.grade is not None
        ):
            raise ValueError("a decision, and nothing else, has a grade")
        return self


class Minutes:
    """The ``decisions/`` folder as it stood when this was made, and what was added through it."""

    def __init__(self, study: Study) -> None:
        self._records = study.records("decisions", Minute)
        self._by_photo: dict[str, list[Minute]] = {}
        for minute in sorted(
            self._records.all().values(),
            key=lambda minute: (minute.number, minute.when),
        ):
            self._by_photo.setdefault(minute.photo, []).append(minute)

    def of(self, photo: str) -> list[Minute]:
        """A photo's minutes, the oldest first."""
        return self._by_photo.get(photo, [])

    def ruling(self, photo: str) -> Minute | None:
        """The latest decision, or its withdrawal."""
        return next(
            (minute for minute in reversed(self.of(photo)) if minute.act != "referred"),
            None,
        )

    def referral(self, photo: str) -> Minute | None:
        """A request for the panel to look at a photo, until it has."""
        return next(
            (minute for minute in self.of(photo)[-1:] if minute.act == "referred"), None
        )

    def add(self, minute: Minute) -> None:
        earlier = self.of(minute.photo)
        minute = minute.but(
            number=max((each.number for each in earlier), default=0) + 1,
            after_detector=any(each.after_detector for each in [*earlier, minute]),
        )
        self._records.put(
            f"{minute.photo}{minute.number:03}{secrets.token_hex(3)}", minute
        )
        self._by_photo[minute.photo] = [*earlier, minute]
