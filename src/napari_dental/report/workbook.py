"""The workbook beside a report: its words, its tables and its figures' numbers."""

from collections.abc import Sequence

from pandas import DataFrame

from napari_dental.agreement.spreadsheets import agreement_sheets
from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.core.result_table import ResultTable
from napari_dental.report.findings import Findings
from napari_dental.report.parts import Part
from napari_dental.report.tables import all_cells_table, cut_offs_table


def workbook_sheets(findings: Findings, parts: Sequence[Part]) -> dict[str, DataFrame]:
    """The worksheets by title. `parts` are those of all the report's sections."""
    tables = [_words_table(findings, parts), _flow_table(findings)]
    tables += [part for part in parts if isinstance(part, ResultTable)]
    evaluation = findings.evaluation
    if isinstance(evaluation, DetectorEvaluation):
        tables.append(cut_offs_table(evaluation))
    if evaluation:
        matrices = dict(evaluation.matrices)
        if findings.training:
            matrices |= findings.training.matrices
        tables.append(all_cells_table(matrices))
    sheets = {table.title: table.to_frame() for table in tables if table.rows}
    return sheets | agreement_sheets(findings.agreement)


def _words_table(findings: Findings, parts: Sequence[Part]) -> ResultTable:
    paragraphs = findings.summary() + [part for part in parts if isinstance(part, str)]
    without_repeats = dict.fromkeys(paragraphs)
    return ResultTable("In words", ["Summary"], [[text] for text in without_repeats])


def _flow_table(findings: Findings) -> ResultTable:
    rows: list[list[object]] = []
    for stage in findings.flow():
        for why, photos in stage.left_out.items():
            rows.append([f"Left out: {why}", photos])
        rows.append([stage.name, stage.photos])
    return ResultTable("Flow of photos", ["Stage", "Photos"], rows)
