"""Changing the patient, tooth and columns of photos, after a preview."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from napari_dental.core.result_table import ResultTable
from napari_dental.core.wording import count, listing
from napari_dental.study.corrections.applying import detail_of, with_details
from napari_dental.study.corrections.kinds import Details, Edit, PhotosEdited, shown
from napari_dental.study.folder import Study
from napari_dental.study.history.correction import UNSIGNED, Signature
from napari_dental.study.photos import Photo


@dataclass(frozen=True)
class EditPlan:
    """The details that will change. Nothing is written until `carry_out`."""

    study: Study
    edits: dict[str, Edit]
    """By photo id, in the order of the photos' names."""
    names: dict[str, str]
    notes: list[str] = field(default_factory=list)

    def changes(self) -> list[dict[str, str | int | None]]:
        """A row for each detail that changes."""
        rows = []
        for photo_id, edit in self.edits.items():
            for heading, value in edit.after.items():
                row = {
                    "photo": self.names[photo_id],
                    "column": heading,
                    "before": edit.before[heading],
                    "after": value,
                }
                rows.append(row)
        return rows

    def preview(self) -> ResultTable:
        rows = [[shown(cell) for cell in row.values()] for row in self.changes()]
        return ResultTable("Changes", ("Photo", "Column", "Old", "New"), rows)

    def summary(self) -> str:
        """Such as "3 details of 2 photos (patient and tooth)"."""
        changes = self.changes()
        headings = dict.fromkeys(str(row["column"]) for row in changes)
        details = count(len(changes), "detail")
        return f"{details} of {count(len(self.edits), 'photo')} ({listing(headings)})"

    def carry_out(self, signature: Signature = UNSIGNED) -> None:
        """Record all the edits as one correction, if there are any."""
        if self.edits:
            self.study.history.record(PhotosEdited(photos=self.edits), signature)


def plan_edits(study: Study, details: Mapping[str, Details]) -> EditPlan:
    """What would change if each photo, by id, had these details.

    A heading that is not given keeps its value, so a colleague's edit of it stands.
    """
    photos = [photo for photo in study.photos.all() if photo.id in details]
    edits = {photo.id: _edit(photo, details[photo.id]) for photo in photos}
    for tooth in photos:
        if tooth.split_from in edits:
            # It would follow its whole photo, even where it is to stay as it is.
            inherited = dict(edits[tooth.split_from].after)
            inherited.pop("tooth", None)
            edits[tooth.id] = _edit(with_details(tooth, inherited), details[tooth.id])
    return EditPlan(
        study,
        edits={photo_id: edit for photo_id, edit in edits.items() if edit.after},
        names={photo.id: photo.name for photo in photos},
    )


def _edit(photo: Photo, details: Details) -> Edit:
    after = {
        heading: value
        for heading, value in details.items()
        if value != detail_of(photo, heading)
    }
    before = {heading: detail_of(photo, heading) for heading in after}
    return Edit(before=before, after=after)
