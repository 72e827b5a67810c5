"""Reports in one folder may be of different studies."""

from pathlib import Path

from napari_dental.study.storage.outputs import report_folder


def test_no_two_reports_share_their_tables_and_figures():
    names = ["report.html", "report.docx", "report.htm"]
    assert [report_folder(Path(name)).name for name in names] == [
        "report-tables-and-figures",
        "report-docx-tables-and-figures",
        "report-htm-tables-and-figures",
    ]
