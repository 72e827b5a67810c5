"""The workbook beside a report: its words, its tables and its figures' numbers."""

from collections.abc import Container, Sequence

from pandas import DataFrame

from napari_dental.agreement.spreadsheets import agreement_sheets
from napari_dental.core.result_table import ResultTable
from napari_dental.metrics.predictions import Predictions
from napari_dental.report.findings import Findings
from napari_dental.report.flow import flows
from napari_dental.report.model_section import titled_for
from napari_dental.report.parts import Part
from napari_dental.report.tables import all_cells_table, cut_offs_table


def workbook_sheets(findings: Findings, parts: Sequence[Part]) -> dict[str, DataFrame]:
    """The worksheets by title. `parts` are those of all the report's sections."""
    tables = [_words_table(findings, parts)]
    tables += [flow.table() for flow in flows(findings)]
    tables += [part for part in parts if isinstance(part, ResultTable)]
    matrices: dict[str, Predictions] = {}
    for scored in findings.models:
        evaluation = scored.evaluation
        matrices |= evaluation.matrices
        if evaluation.has_outlines:
            cut_offs = cut_offs_table(evaluation)
            if findings.titles_tables_with_model(evaluation):
                cut_offs = titled_for(evaluation.model, cut_offs)
            tables.append(cut_offs)
    if findings.training:
        matrices |= findings.training.matrices
    tables.append(all_cells_table(matrices))

    agreement = agreement_sheets(findings.agreement)
    in_agreement = findings.agreement.tables().values()
    sheets: dict[str, DataFrame] = {}
    for table in tables:
        if table.rows:
            taken = sheets if table in in_agreement else sheets | agreement
            sheets[_unused(table.title, taken)] = table.to_frame()
    return sheets | agreement


def _unused(title: str, taken: Container[str]) -> str:
    unused = title
    number = 1
    while unused in taken:
        number += 1
        unused = f"{title} ({number})"
    return unused


def _words_table(findings: Findings, parts: Sequence[Part]) -> ResultTable:
    paragraphs = findings.summary() + [part for part in parts if isinstance(part, str)]
    without_repeats = dict.fromkeys(paragraphs)
    return ResultTable("In words", ["Summary"], [[text] for text in without_repeats])
