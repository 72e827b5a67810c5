"""Agreement from a team's own table of grades, and into a workbook."""

from collections.abc import Mapping, Sequence
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from napari_dental.agreement.analysis import analyse_ratings
from napari_dental.agreement.coefficients import MISSING
from napari_dental.agreement.grades import Ratings
from napari_dental.agreement.result import Agreement
from napari_dental.core.result_table import ResultTable
from napari_dental.core.scale import ScaleName
from napari_dental.errors import UserError
from napari_dental.formats.grades.grade_table import GradeTable, read_grade_table

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_PHOTOS = 20_000
MOST_COMPARISONS = 1_000_000
"""Photos times pairs of examiners, with which the time to analyse a table grows."""


def analyse_table(
    path: Path,
    scale: ScaleName | None = None,
    mapping: Mapping[str, str] | None = None,
    *,
    examiners: Sequence[str] = (),
) -> Agreement:
    """Agreement between a table's examiners; see `read_grade_table`."""
    table = read_grade_table(path, None, mapping, examiners=examiners, numbers=scale)
    _check_limits(path, table)
    given = [
        {
            who: score.grade
            for who, score in row.scores.items()
            if score.grade is not None
        }
        for row in table.rows
    ]
    graders = [who for who in table.examiners if any(who in row for row in given)]
    grades = np.array(
        [[row.get(who, MISSING) for who in graders] for row in given], int
    )
    found = analyse_ratings(
        Ratings(table.scale, graders, grades),
        [row.photo for row in table.rows],
        [row.patient for row in table.rows],
    )
    return found.with_changes(notes=[*table.notes, *found.notes])


def _check_limits(path: Path, table: GradeTable) -> None:
    if len(table.rows) > MOST_PHOTOS:
        raise UserError(
            f"{path} grades {len(table.rows):,} photos, past the limit of "
            f"{MOST_PHOTOS:,} for agreement; measure it on a random sample of patients."
        )
    pairs = comb(len(table.examiners), 2)
    if pairs * len(table.rows) > MOST_COMPARISONS:
        raise UserError(
            f"{path} has {len(table.rows):,} photos for {pairs:,} pairs of examiners, "
            f"past the limit of {MOST_COMPARISONS:,} photos times pairs; "
            "list fewer examiners with --examiners."
        )


def agreement_sheets(agreement: Agreement) -> "dict[str, DataFrame]":
    """Every table, with each figure as a number beside its interval."""
    sentences = [[sentence] for sentence in agreement.summary()]
    in_words = ResultTable("Agreement in words", ["Summary"], sentences)
    tables = agreement.tables() | agreement.cross_tables() | {in_words.title: in_words}
    return {title: table.to_frame() for title, table in tables.items()}
