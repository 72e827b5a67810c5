"""No writer replaces anything but its own earlier output."""

import errno
import os
import tempfile

import openpyxl
import pytest
from studies import make_study, read, square

from napari_dental.study import Study

# Each writer's arguments after the study, where OUT is the file that it writes.
WRITERS = {
    "photos.dentalpack": ["pack", "OUT"],
    "readings.dentalpack": ["pack", "OUT", "--readings-of", "Ana"],
    "features.csv": ["features", "OUT", "--of", "Ana"],
    "features.xlsx": ["features", "OUT", "--of", "Ana"],
    "agreement.csv": ["agreement", "--out", "OUT"],
    "agreement.xlsx": ["agreement", "--out", "OUT"],
}


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path)
    for grade, photo in enumerate(study.cases(), 1):
        for name in ("Ana", "Ben"):
            read(study, name, photo, square(label=grade), tooth=square(side=40))
    return study


@pytest.fixture
def write(study, cli):
    def write(writer, out, status=0):
        command, *rest = (out if word == "OUT" else word for word in WRITERS[writer])
        return cli(command, study.folder, *rest, status=status).stderr

    return write


def everything_in(folder):
    """But for saved results, which are kept even if an output is refused."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if path.parent.name != "pages"}


@pytest.mark.parametrize("writer", WRITERS)
def test_an_output_replaces_its_own_kind_and_no_other(write, tmp_path, writer):
    out = tmp_path / writer
    write(writer, out)
    write(writer, out)
    earlier = out.read_bytes()
    for other in WRITERS:
        if other != writer and other.endswith(out.suffix):
            assert "holds something else" in write(other, out, status=2)
    assert out.read_bytes() == earlier


@pytest.mark.parametrize("writer", WRITERS)
def test_the_users_own_file_is_kept_and_nothing_is_written(write, tmp_path, writer):
    out = tmp_path / writer
    out.write_text("photo,patient\nt00,A\n")
    before = everything_in(tmp_path)
    assert str(out) in write(writer, out, status=2)
    assert everything_in(tmp_path) == before


def test_a_file_in_the_way_of_a_later_sheet_is_kept(write, tmp_path):
    (tmp_path / "features-lesions.csv").write_text("my own notes")
    assert "features-lesions" in write("features.csv", tmp_path / "features.csv", 2)
    assert not (tmp_path / "features.csv").exists()


def test_a_workbook_that_was_worked_on_in_excel_is_kept(write, tmp_path):
    out = tmp_path / "features.xlsx"
    write(out.name, out)
    book = openpyxl.load_workbook(out)
    book.properties.lastModifiedBy = "Ana"
    book.save(out)
    assert "holds something else" in write(out.name, out, status=2)


@pytest.mark.parametrize("writer", WRITERS)
def test_nothing_is_written_among_a_studys_records(write, study, writer):
    before = everything_in(study.folder)
    for place in ("photos", "readings/Ana", "readings/../decisions", "Rounds"):
        assert "study's own files" in write(writer, study.folder / place / writer, 2)
    write(writer, study.folder / "study.toml", status=2)
    assert everything_in(study.folder) == before


def test_returned_readings_are_not_packed_over_until_collected(study, tmp_path, cli):
    cli("pack", study.folder, tmp_path / "photos")
    cli("unpack", tmp_path / "photos", tmp_path / "away")
    away = Study(tmp_path / "away")
    read(away, "Ana", away.cases()[0], square(label=6))
    back = tmp_path / "back"
    cli("pack", away.folder, back, "--readings-of", "Ana")

    for name in ("Ana", "Ben"):
        cli("pack", study.folder, back, "--readings-of", name, status=2)
    cli("collect", study.folder, back)
    cli("pack", study.folder, back, "--readings-of", "Ana")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_gives_a_sentence_and_keeps_the_earlier_output(
    write, tmp_path, monkeypatch, writer
):
    write(writer, tmp_path / writer)
    before = everything_in(tmp_path)

    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_room)
    message = write(writer, tmp_path / writer, status=2)
    assert message.startswith(
        f"{tmp_path / writer} cannot be written, as there is no room"
    )
    assert everything_in(tmp_path) == before


def test_a_workbook_needs_no_room_for_temporary_files(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "nowhere"))
    write("features.xlsx", tmp_path / "features.xlsx")
    assert openpyxl.load_workbook(tmp_path / "features.xlsx")["teeth"].max_row == 4
