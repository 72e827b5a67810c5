"""Grades from outside the study, such as histology, entered as the panel's decisions."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from napari_dental.agreement.panel import regraded, signature
from napari_dental.core.marking import Marking
from napari_dental.core.scale import ScaleName
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.formats.grades.grade_table import check_patient, read_reference_table
from napari_dental.formats.photos.names import match_names
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Study
from napari_dental.study.decisions import DecisionLog, PanelAction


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
    column: str | None = None,
    numbers: ScaleName | None = None,
    withdraw: bool = False,
) -> Entered:
    """Make a table's grades the decisions in force, or `withdraw` them.

    A withdrawn grade gives way to the decision that it had replaced, if any.
    """
    who = signature(who)
    table = read_reference_table(
        path, study.scale.name, mapping, column=column, numbers=numbers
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
    for row, place in matched.items():
        check_patient(path, rows[row], photos[place])

    minutes, changed = DecisionLog(study), 0
    for row, place in track(matched.items(), progress, "Writing the minutes"):
        photo, grade = photos[place].id, rows[row].scores[source].grade or 0
        signed = PanelAction(
            photo=photo,
            act="withdrawn",
            who=who,
            why=why or f"Outside reference: {source}",
        )
        change = _withdrawal if withdraw else _decision
        minute = change(minutes, signed, grade)
        if minute:
            minutes.add(minute)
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


def _decision(
    minutes: DecisionLog, signed: PanelAction, grade: int
) -> PanelAction | None:
    """The minute that puts an outside grade in force; None if it already is."""
    standing = minutes.standing(signed.photo)
    in_force = standing and _is_outside_grade(standing[-1], grade)
    if in_force and not minutes.doubt(signed.photo):
        return None
    decision = signed.with_changes(act="decided", marking=Marking(grade=grade))
    by_panel = [minute for minute in standing if not minute.is_outside_reference]
    outlined = by_panel[-1].marking if by_panel else None
    if not (grade and outlined and outlined.grade):
        return decision
    # The panel has outlined a lesion: the table changes its grade and not its place.
    return decision.with_changes(
        marking=regraded(outlined, grade), clicked_outline=by_panel[-1].clicked_outline
    )


def _withdrawal(
    minutes: DecisionLog, signed: PanelAction, grade: int
) -> PanelAction | None:
    """The minute that takes an outside grade back; None if it does not stand."""
    numbers = [
        minute.number
        for minute in minutes.standing(signed.photo)
        if _is_outside_grade(minute, grade)
    ]
    return signed.with_changes(withdraws=numbers) if numbers else None


def _is_outside_grade(minute: PanelAction, grade: int) -> bool:
    has_grade = minute.marking is not None and minute.marking.grade == grade
    return has_grade and minute.is_outside_reference
