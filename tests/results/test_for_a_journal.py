"""The report's opening, sample, references and checklists."""

import re

import pytest
from studies import write_photo

from napari_dental.api.models import run_model
from napari_dental.core.result_table import ResultTable
from napari_dental.report.findings import gather
from napari_dental.report.first_screen import first_screen
from napari_dental.report.sample_columns import column_parts
from napari_dental.report.sections import sections
from napari_dental.report.workbook import workbook_sheets
from napari_dental.study import Photo, Protocol, Reading, Study


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """Six patients, of whom the first has three teeth and the others two."""
    folder = tmp_path_factory.mktemp("journal")
    study = Study.create(folder / "study", Protocol(scale="bewe"))
    for n in range(13):
        path = write_photo(folder / f"t{n:02}.png", n)
        photo = study.photos.add(path, patient=f"P{n % 6}", tooth=14 + n // 6)
        for examiner in ("Ana", "Ben"):
            reading = Reading(examiner=examiner, status="done", grade=n % 4)
            study.readings.save(photo.id, reading, 1, replacing=None)
    run_model(study, "Vendor", lambda _: 2)
    run_model(study, "Grading", lambda _: 0)
    return gather(study)


@pytest.fixture(scope="module")
def report(findings):
    return sections(findings)


def test_the_opening_has_one_short_line_for_each_thing(findings):
    studied, agreement, *models = first_screen(findings)

    assert studied.startswith("13 photos of 6 patients, graded by 2 examiners.")
    assert "almost perfect" in agreement
    assert [line.split(" (")[0] for line in models] == [
        "Vendor: sensitivity 100.0%",
        "Grading: sensitivity 0.0%",
    ]
    assert "Its exact grade is right on" in models[1]
    assert max(map(len, [studied, agreement, *models])) < 170


def test_the_sample_counts_patients_teeth_and_prevalence(report):
    words, grades, *_ = report["The sample"]

    assert "teeth for each patient is 2 (quartiles 2 and 2)" in words
    assert "the range is 2 to 3" in words
    assert "a prevalence of 69.2% (" in words
    assert [row[1] for row in grades.rows] == [4, 3, 3, 3]


def test_each_work_is_cited_in_order_and_only_if_it_was_used(report):
    numbers = re.findall(r"\[(\d+)\]", " ".join(report["Methods"]))
    works = report["References"]

    assert numbers == [work.split(".")[0] for work in works]
    assert works[0].startswith("1. Bartlett")
    assert any("Fleiss JL. Measuring" in work for work in works)
    assert not re.search("STAPLE|U-Net|Dice|Hillis", " ".join(works))


def test_the_checklists_leave_no_item_unaccounted_for(report):
    _, grras, stard = report["Reporting checklists"]

    assert (len(grras.rows), len(stard.rows)) == (15, 34)
    assert all(place or left_open for *_, place, left_open in grras.rows + stard.rows)
    assert "Changes to the study" not in report
    assert "Changes" not in str(stard.rows)


def test_the_workbook_has_every_table_and_every_models_matrices(findings, report):
    parts = [part for section in report.values() for part in section]
    sheets = list(workbook_sheets(findings, parts).values())

    for table in (part for part in parts if isinstance(part, ResultTable)):
        assert any(sheet.equals(table.to_frame()) for sheet in sheets), table.title
    cells = " ".join(sheet.to_csv() for sheet in sheets)
    assert "Vendor, by grade" in cells
    assert "Grading, by grade" in cells


def described(tmp_path, columns_of_person, *, with_patients=True):
    """Twenty people, each with six photos."""
    photos = [
        Photo(
            id=f"{n:012}",
            name=f"t{n}",
            suffix=".png",
            height=1,
            width=1,
            patient=f"P{n % 20}" if with_patients else None,
            columns=columns_of_person(n % 20),
        )
        for n in range(120)
    ]
    table, *_ = column_parts(Study.create(tmp_path / "study"), photos)
    return [row[:3] for row in table.rows]


def test_a_users_column_is_described_without_its_rare_values(tmp_path):
    def columns(person):
        return {"Ort": "North" if person < 18 else "Tiny Isle", "age": str(person + 1)}

    assert described(tmp_path, columns) == [
        ["Ort", "North", 108],
        ["Ort", "others", 12],
        ["age", "median 10.5 (quartiles 5.75 and 15.2)", 120],
    ]


@pytest.mark.parametrize("with_patients", [True, False])
def test_no_column_that_could_identify_anybody_is_described(tmp_path, with_patients):
    def columns(person):
        return {
            "Nom": f"Dupont {chr(65 + person % 10)}",
            "Surname": "Smith",
            "Akte": str(48200 + person),
            "Besuch": "03.04.2024",
            "visit": "3 March",
            "site": "C:\\clinic\\Smith",
        }

    assert described(tmp_path, columns, with_patients=with_patients) == []
