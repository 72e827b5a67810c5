"""How far the examiners agree, as it is drawn for the wide area and saved."""

from pathlib import Path

from napari_dental.agreement.cases import Cases
from napari_dental.agreement.result import Agreement
from napari_dental.agreement.saved_analysis import NO_BEARING_ON_AGREEMENT
from napari_dental.agreement.spreadsheets import agreement_sheets
from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import listing
from napari_dental.progress import Progress
from napari_dental.report.drawn import DrawnPage, draw_page
from napari_dental.study import Study
from napari_dental.study.saved_results import SavedResult


class AgreementFigures(Frozen):
    agreement: Agreement
    page: DrawnPage | None
    """None while no photo has been read twice."""


def saved_figures(study: Study) -> SavedResult[AgreementFigures]:
    """The figures' place, for the study as it is now. No model bears on them."""
    return SavedResult(
        study, "agreement", AgreementFigures, ignoring=NO_BEARING_ON_AGREEMENT
    )


def draw_figures(cases: Cases, progress: Progress) -> AgreementFigures:
    # Only here, as saved figures open without these slow imports.
    from napari_dental.agreement.analysis import analyse_cases
    from napari_dental.report.agreement_page import agreement_page, has_figures

    agreement = analyse_cases(cases, progress)
    page = None
    if has_figures(agreement):
        page = draw_page(agreement_page(agreement), progress)
    return AgreementFigures(agreement=agreement, page=page)


def export_figures(agreement: Agreement, path: Path) -> str:
    """Write the tables as a workbook, and say so."""
    from napari_dental.formats.tables import write_tables

    files = write_tables(path, agreement_sheets(agreement))
    return f"Wrote {listing(files)}."
