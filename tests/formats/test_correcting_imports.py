"""Undoing an import, and replacing it with a corrected one."""

import errno
import shutil

import pytest
from studies import make_study

from napari_dental.core.marking import Marking
from napari_dental.formats.reading_import import plan_import
from napari_dental.study import Reading
from napari_dental.study.history import log, undoing
from napari_dental.study.imported_answers import imports_in_force, read_answers
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.verdicts import GradeGiven
from napari_dental.study.readings.worklist import Worklist


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path, photos=6)


@pytest.fixture
def table(tmp_path):
    def write(examiner="Ana", **grades):
        path = tmp_path / "grades.csv"
        rows = [f"{photo},{grade}\n" for photo, grade in grades.items()]
        path.write_text(f"photo,{examiner}\n" + "".join(rows))
        return path

    return write


def grades(study, examiner="Ana"):
    readings = study.readings.of(examiner)
    return {p.name: readings[p.id].grade for p in study.cases() if p.id in readings}


def call_sound_in_the_dock(study, position):
    OpenReading(Worklist(study, "Ana"), study.cases()[position]).save(
        Marking(), GradeGiven(0)
    )


def test_a_replacement_changes_adds_and_takes_out_and_is_reversible(study, table, cli):
    cli("import", study.folder, table(t00=1, t01=2, t02=6))
    corrected = table(t00=1, t01=3, t03=5)
    answer = cli("import", study.folder, corrected, "--replace", "--json")
    assert (answer["replaced"], answer["removed"]) == (["t01"], ["t02"])
    assert grades(study) == {"t00": 1, "t01": 3, "t03": 5}
    assert len(list(study.folder.glob("readings/Ana/*/set-aside/*"))) == 2
    first, second = study.history.entries()
    assert not undoing.can_undo(study, first)

    undoing.undo(study, second)
    assert grades(study) == {"t00": 1, "t01": 2, "t02": 6}
    undoing.undo(study, first)
    assert (study.roster.standings(), study.readings.examiners()) == ({}, [])
    undoing.redo(study, first)
    undoing.redo(study, second)
    assert grades(study) == {"t00": 1, "t01": 3, "t03": 5}


def test_work_in_the_dock_is_left_and_named(study, table, cli):
    cli("import", study.folder, table(t00=1, t01=2, t02=6))
    call_sound_in_the_dock(study, 0)
    call_sound_in_the_dock(study, 5)
    said = cli("import", study.folder, table(t00=4, t01=3), "--replace").stderr
    assert "1 reading that the examiner has worked on in the dock, of t00" in said
    assert grades(study) == {"t00": 0, "t01": 3, "t05": 0}

    call_sound_in_the_dock(study, 1)
    assert "worked on since: 1 reading by Ana" in cli("undo", study.folder).output
    assert grades(study) == {"t00": 0, "t01": 0, "t02": 6, "t05": 0}


def test_work_done_while_the_plan_is_on_screen_is_left(study, table, cli):
    cli("import", study.folder, table(t00=1, t01=2))
    plan = plan_import(study, table(t00=5), replace=True)
    call_sound_in_the_dock(study, 0)
    call_sound_in_the_dock(study, 1)
    assert plan.carry_out() == 0
    assert grades(study) == {"t00": 0, "t01": 0}


def test_another_batch_and_another_examiner_stay(study, table, cli):
    cli("import", study.folder, table(t00=1, t01=2, t02=6))
    cli("import", study.folder, table(t03=3, t04=4, t05=5))
    cli("import", study.folder, table("Ben", t00=6))
    cli("import", study.folder, table(t00=5, t01=2), "--replace")
    assert grades(study) == {"t00": 5, "t01": 2, "t03": 3, "t04": 4, "t05": 5}
    assert grades(study, "Ben") == {"t00": 6}


def test_an_import_from_before_the_history_can_be_replaced(study, table, cli):
    for photo in study.cases()[:2]:
        study.readings.save(photo.id, Reading(examiner="Ana", status="done", grade=6))
    cli("import", study.folder, table(t00=5), "--replace")
    assert grades(study) == {"t00": 5}
    cli("undo", study.folder)
    assert grades(study) == {"t00": 6, "t01": 6}


def test_an_import_follows_its_examiners_name(study, table, cli):
    cli("import", study.folder, table("Ana", t00=6))
    said = cli("import", study.folder, table("Anna", t00=5, t01=2)).stderr
    assert "Anna is a new examiner, though the study has Ana" in said
    stray_import = study.history.entries()[-1]
    cli("examiner", study.folder, "Anna", "--merge-into", "Ana")
    undoing.undo(study, stray_import)
    assert (grades(study), study.readings.conflicts("Ana")) == ({"t00": 6}, {})

    cli("examiner", study.folder, "Ana", "--rename", "Eve")
    said = cli("import", study.folder, table("Ana", t00=4), "--replace").stderr
    assert "Ana is a former name of Eve" in said
    assert (study.roster.names(), grades(study, "Eve")) == (["Eve"], {"t00": 4})


def test_a_synced_copy_of_an_undone_import_goes_with_it(study, table, cli):
    cli("import", study.folder, table(t00=6))
    path = study.readings.path("Ana", study.cases()[0].id)
    shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)"))
    cli("undo", study.folder)
    assert study.readings.examiners() == []


def test_replacing_under_a_mistyped_name_is_refused(study, table, cli):
    cli("import", study.folder, table(t00=6))
    refused = cli("import", study.folder, table("Anna", t00=5), "--replace", status=2)
    assert "no import by Anna to replace" in refused.stderr
    assert study.roster.names() == ["Ana"]


def test_a_replacement_that_fills_the_disk_changes_nothing(
    study, table, cli, monkeypatch
):
    cli("import", study.folder, table(t00=6, t01=5))

    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(log, "write_file", no_room)
    cli("import", study.folder, table(t00=4, t02=4), "--replace", status=2)
    assert grades(study) == {"t00": 6, "t01": 5}


def test_one_corrected_row_takes_none_of_the_others_out(study, table, cli):
    cli("import", study.folder, table(t00=1, t01=2, t02=6))
    cli("import", study.folder, table(t01=3), "--replace")
    assert grades(study) == {"t00": 1, "t01": 3, "t02": 6}


def test_a_models_one_corrected_answer_keeps_the_others(study, cli, tmp_path):
    path = tmp_path / "model.csv"
    path.write_text("photo,grade,probability\nt00,0,0.1\nt01,2,0.7\nt02,6,0.9\n")
    cli("import", study.folder, path, "--model", "Vendor")
    path.write_text("photo,grade\nt01,3\n")
    said = cli("import", study.folder, path, "--model", "Vendor", "--replace").output

    assert "on these photos alone" in said
    [imported] = imports_in_force(study.history).values()
    answers = read_answers(study, imported)
    given = [answers[photo.id] for photo in study.cases()[:3]]
    assert [each.grade for each in given] == [0, 3, 6]
    assert [each.probability for each in given] == [0.1, 0.7, 0.9]
