"""Why a detector went wrong on a photo, as judged in the review."""

from napari_dental.core.frozen import Frozen
from napari_dental.study.files import RecordsWithoutDamaged, names_in
from napari_dental.study.folder import Study
from napari_dental.study.results import fingerprint

WRONG_REFERENCE = "reference is wrong"
CAUSES = (
    "minor lesion",
    "shadow",
    "light reflection",
    "plaque",
    "stain",
    "crack",
    "restoration",
    WRONG_REFERENCE,
)
"""The first seven are those of Duong et al."""
SMILE_CAUSES = (
    "borderline",
    "blurred",
    "poor crop",
    "lipstick",
    "shadow",
    "beard",
    "braces",
    WRONG_REFERENCE,
)


class Tag(Frozen):
    cause: str
    """One of `CAUSES`, or the reviewer's own words."""
    who: str


def _tags_in(study: Study, detector_key: str) -> RecordsWithoutDamaged[Tag]:
    """A damaged tag leaves its photo untagged, and `tag_problems` names it."""
    return RecordsWithoutDamaged(
        study.folder, study.folder / "tags" / detector_key, Tag
    )


class Tags:
    """The tags of one detector's answers: another detector goes wrong for other reasons."""

    def __init__(self, study: Study, detector: object) -> None:
        self._records = _tags_in(study, fingerprint(detector))
        self._others = [
            _tags_in(study, name)
            for name in names_in(study.folder / "tags")
            if name != fingerprint(detector) and name.isalnum()
        ]

    def of_other_detectors(self) -> dict[str, str]:
        """The causes given to their answers, by photo id. An update may bring a new detector."""
        return {
            photo: tag.cause
            for other in self._others
            for photo, tag in other.all().items()
        }

    def all(self) -> dict[str, Tag]:
        """By photo id."""
        return self._records.all()

    def set(self, photo: str, tag: Tag | None) -> None:
        if tag:
            self._records.put(photo, tag)
        else:
            self._records.remove(photo)
