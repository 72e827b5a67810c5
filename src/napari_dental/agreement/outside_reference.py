"""Grades from outside the study, such as histology, entered as the panel's decisions."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from napari_dental.agreement.panel import regraded, signature
from napari_dental.errors import UserError
from napari_dental.formats.grade_table import read_grade_table
from napari_dental.formats.names import match_names
from napari_dental.marking import Marking
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Study
from napari_dental.study.decisions import Minute, Minutes
from napari_dental.wording import count, listing


class Entered(NamedTuple):
    act: str
    changed: int
    unchanged: int
    notes: list[str]

    def summary(self) -> str:
        left = f"; {self.unchanged:,} needed no change" if self.unchanged else ""
        return " ".join(
            [
                f"{self.act.capitalize()} {count(self.changed, 'decision')}{left}.",
                *self.notes,
            ]
        )


def enter_reference(
    study: Study,
    path: Path,
    who: str,
    why: str = "",
    progress: Progress = silent,
    *,
    mapping: Mapping[str, str] | None = None,
    withdraw: bool = False,
) -> Entered:
    """Make a table's grades the decisions in force, or `withdraw` those of them that are."""
    who, table = signature(who), read_grade_table(path, study.scale.name, mapping)
    if len(table.examiners) > 1:
        raise UserError(
            f"{path} has grades under {listing(table.examiners)}; keep only the reference's column."
        )
    source, photos = table.examiners[0], study.photos.all()
    rows = [
        row
        for row in table.rows
        if source in row.scores and row.scores[source].grade is not None
    ]
    matched = match_names([row.photo for row in rows], photos, path)
    if not matched:
        raise UserError(
            f"{path} grades none of the study's photos; check the names in its photo column."
        )

    minutes, changed = Minutes(study), 0
    for row, place in track(matched.items(), progress, "Writing the minutes"):
        photo, grade = photos[place].id, rows[row].scores[source].grade or 0
        ruling = minutes.ruling(photo)
        earlier = ruling.marking if ruling else None
        in_force = bool(
            ruling and earlier and earlier.grade == grade and ruling.readings is None
        )
        if in_force == withdraw:
            minute = Minute(
                photo=photo,
                act="withdrawn",
                who=who,
                why=why or f"Outside reference: {source}",
            )
            # Where the panel has already outlined a lesion, the table changes its grade and not its place.
            marking = regraded(
                earlier if earlier and earlier.grade and grade else Marking(), grade
            )
            minutes.add(
                minute if withdraw else minute.but(act="decided", marking=marking)
            )
            changed += 1
    absent = [row.photo for n, row in enumerate(rows) if n not in matched]
    notes = (
        [*table.notes, f"Not in the study: {listing(absent)}."]
        if absent
        else table.notes
    )
    return Entered(
        "withdrew" if withdraw else "recorded", changed, len(matched) - changed, notes
    )
