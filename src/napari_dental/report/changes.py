"""The changes to a study's protocol and sample that were made after reading began."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from napari_dental.core.result_table import ResultTable
from napari_dental.report.parts import Part
from napari_dental.study import Study
from napari_dental.study.erasure.markers import erasures
from napari_dental.study.history.timeline import described_entries
from napari_dental.study.private_text import PrivateText


class _LateChange(NamedTuple):
    when: datetime
    what: str
    why: str


def change_parts(study: Study) -> Iterator[Part]:
    """The report's section on them, which has no patient, photo name or path."""
    changes = _late_changes(study)
    if not changes:
        return
    yield (
        "These are the changes to the protocol or the sample that were made after the "
        "first reading was saved, and any erasures. Every figure in this report is of "
        "the study as it now stands."
    )
    rows = [
        (f"{change.when.astimezone():%d %b %Y}", change.what, change.why)
        for change in changes
    ]
    yield ResultTable("Changes after reading began", ("Date", "Change", "Why"), rows)


def _late_changes(study: Study) -> list[_LateChange]:
    private = PrivateText(study)
    changes = []
    for entry, what in described_entries(
        study, lambda each: each.describe_for_report()
    ):
        if entry.after_reading_began:
            why = private.withheld_from(entry.why)
            changes.append(_LateChange(entry.when, what, why))
    for erasure in erasures(study.folder):
        changes.append(_LateChange(erasure.when, erasure.summary(), ""))
    return sorted(changes, key=lambda change: change.when)
