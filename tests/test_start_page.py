"""The start page, and the form for a new study."""

import shutil

from qtpy.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent
from qtpy.QtWidgets import QApplication
from studies import make_study, write_photo

from napari_dental.study import Study


def drop(user, *paths):
    """Drop files on the wide area, as a file manager does that would move them."""
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    rest = (
        actions,
        dragged,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.ShiftModifier,
    )
    page = user.dock.wide_area.pages.in_view
    QApplication.sendEvent(page, QDragEnterEvent(QPoint(9, 9), *rest))
    dropped = QDropEvent(QPointF(9, 9), *rest)
    QApplication.sendEvent(page, dropped)
    assert dropped.dropAction() == Qt.DropAction.CopyAction
    user.wait()


def clinic(tmp_path, table_text):
    for seed, name in enumerate("abc"):
        write_photo(tmp_path / "clinic" / f"{name}.png", seed)
    (tmp_path / "table.csv").write_text(table_text)
    return tmp_path / "clinic", tmp_path / "table.csv"


def test_a_dropped_folder_is_previewed_as_it_will_be_stored(user, tmp_path):
    photos, table = clinic(
        tmp_path, "Photo;Patient;Tooth;age\na;007;16;31\nb;007;;<b>\nz;8;11;40\n"
    )
    before = set(tmp_path.rglob("*"))
    drop(user, photos)
    assert "Found 3 photos." in user.reads()
    assert "each photo counts as a different patient" in user.reads()
    drop(user, table)
    shown = user.cells(user.new_study_form.preview.table)
    assert shown == [
        ["a", "007", "16", "31"],
        ["b", "007", "", "<b>"],
        ["c", "", "", ""],
    ]
    assert "Found 3 photos and 1 patient." in user.reads()
    assert "no row for 1 photo: c." in user.reads()
    assert "1 row of the table: z." in user.reads()
    assert set(tmp_path.rglob("*")) == before

    user.press("Make the study")
    stored = Study(tmp_path / "clinic study").cases()
    assert [[photo.name, photo.patient or ""] for photo in stored] == [
        cells[:2] for cells in shown
    ]
    user.press("New study")
    assert "Found" not in user.reads()


def test_a_fault_in_the_table_is_told_before_anything_is_made(user, tmp_path):
    photos, table = clinic(tmp_path, "photo,tooth\na,99\n")
    drop(user, photos, table)
    assert "enter one FDI number" in user.reads()
    table.write_text("photo,tooth\na,16\n")
    user.press("Read again")
    assert "enter one FDI number" not in user.reads()
    assert user.cells(user.new_study_form.preview.table)[0] == ["a", "", "16"]


def test_a_study_is_not_made_where_nobody_would_find_it(user, tmp_path, monkeypatch):
    photos, _ = clinic(tmp_path, "")
    monkeypatch.chdir(tmp_path)
    drop(user, photos)
    user.type(user.new_study_form.folder, "mine")
    user.press("Make the study")
    assert "does not say where" in user.reads()
    assert not (tmp_path / "mine").exists()


def test_recent_studies_are_listed_the_latest_first(user, tmp_path):
    first, second = (
        make_study(tmp_path / name, photos=1).folder.rename(tmp_path / f"{name} & co")
        for name in ("A", "B")
    )
    drop(user, first)
    user.open(Study(second))
    user.press("Start page")
    assert user.button("Go on with").text() == "Go on with B && co"
    shutil.rmtree(first)
    user.press("Go on with A")
    assert "A & co" in user.dock.tasks.message.text()
    user.press("×")
    assert user.button("Go on with").text() == "Go on with A && co"
    assert Study(second).cases()


def test_the_sample_opens_from_the_start_page(
    user, sample_folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        "qtpy.QtCore.QStandardPaths.writableLocation", lambda _: str(tmp_path)
    )
    shutil.copytree(sample_folder, tmp_path / "napari-dental" / "synthetic sample")
    user.press("Try the sample")
    assert user.dock.workspace.study.protocol.synthetic


def test_the_open_study_s_controls_make_way_for_a_new_study_s_form(user, tmp_path):
    user.open(make_study(tmp_path))
    user.press("New study")
    assert not user.step.isVisible()
    user.press("Back to the open study")
    assert user.step.isVisible()
    assert not user.new_study_form.isVisible()
