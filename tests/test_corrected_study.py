"""A study goes wrong in five ways, and its lead mends each in the real dock."""

import pytest
from qtpy.QtCore import Qt
from smiles import portrait, save
from studies import read, square, write_photo

from napari_dental.formats.photo_import import new_study
from napari_dental.study import Protocol
from napari_dental.widgets.common.name_list import NameList

WITHDRAWN = "PX-4471"
# By photo: patient, tooth, and the grades of Maria, Ben and Cleo.
TEETH = {
    "molar_a": ("P1", 16, "000"),
    "molar_b": ("P1", 26, "111"),
    "molar_c": ("P2", 36, "221"),
    "molar_d": ("P2", 46, "010"),
    "molar_e": ("P3", 17, "222"),
    "molar_f": ("P4", 27, "100"),
    "molar_g": ("P5", 37, "112"),
    "molar_h": ("P6", 47, "000"),
}
WITHDRAWN_TEETH = {
    "withdrawn_a": (WITHDRAWN, 16, "201"),
    "withdrawn_b": (WITHDRAWN, 26, "020"),
}
ALL_TEETH = TEETH | WITHDRAWN_TEETH
GRADE_NAMES = ("sound", "non-cavitated", "cavitated")
MISTYPED_PHOTO = "molar_h"
SAVED_IN_THE_DOCK = {"opening": 1}


def write_photos(folder, teeth):
    for seed, (name, (_, _, grades)) in enumerate(teeth.items()):
        lesion = square() if grades[0] != "0" else None
        write_photo(folder / f"{name}.png", seed, lesion)
    return folder


def write_photo_table(path, teeth):
    lines = [f"{name},{patient},{tooth}" for name, (patient, tooth, _) in teeth.items()]
    path.write_text("\n".join(["photo,patient,tooth", *lines]))
    return path


def write_cleos_grades(path, teeth, seat=2):
    lines = [
        f"{name},{GRADE_NAMES[int(grades[seat])]}"
        for name, (_, _, grades) in teeth.items()
    ]
    path.write_text("\n".join(["photo,Cleo", *lines]))
    return path


def make_and_read(folder, photos, table, *, unread_by_maria=()):
    """A study that Maria and Ben have read."""
    protocol = Protocol(scale="merged", detector="threshold")
    study, _ = new_study(folder, photos, table, protocol)
    for photo in study.cases():
        if photo.name not in ALL_TEETH:
            continue
        grades = ALL_TEETH[photo.name][2]
        for examiner, grade in zip(("Maria", "Ben"), grades[:2], strict=True):
            if examiner == "Maria" and photo.name in unread_by_maria:
                continue
            lesions = square(label=int(grade)) if grade != "0" else None
            read(study, examiner, photo, lesions, edits=SAVED_IN_THE_DOCK)
    return study


def figures(cli, study):
    """All that the commands say of agreement and of the detector."""
    return {
        command: cli(command, study.folder, "--json")
        for command in ("agreement", "evaluate")
    }


def photo_named(study, name):
    return next(photo for photo in study.photos.all() if photo.name == name)


def open_in_grid(user, photo):
    grid = user.step.browser.grid
    user.click_cell(grid, [tile.key for tile in grid.thumbnails].index(photo.id))


def progress(user):
    return {bar.name: bar.words for bar in user.step.browser.progress.bars}


def import_grades(user, table, *, as_correction=False):
    user.will_choose(table)
    user.press("From a file")
    if as_correction:
        user.press("It corrects an earlier import")
        user.press("Replace the import")
    else:
        user.press("Import 10 readings")


@pytest.fixture
def faultless(tmp_path, cli):
    """The study as it would have been with no mistake, and no patient withdrawing."""
    folder = tmp_path / "faultless"
    photos = write_photos(folder / "photos", TEETH)
    table = write_photo_table(folder / "photos.csv", TEETH)
    study = make_and_read(folder / "study", photos, table)
    cli("import", study.folder, write_cleos_grades(folder / "cleo.csv", TEETH))
    return study


def test_a_mended_study_has_the_figures_of_one_made_without_mistakes(
    user, tmp_path, cli, faultless
):
    photos = write_photos(tmp_path / "photos", ALL_TEETH)
    save(photos / "holiday.png", portrait())
    wrong_details = ALL_TEETH | {"molar_c": ("P1", 18, ""), "molar_f": ("P3", 17, "")}
    table = write_photo_table(tmp_path / "photos.csv", wrong_details)
    study = make_and_read(
        tmp_path / "study", photos, table, unread_by_maria=[MISTYPED_PHOTO]
    )
    user.open(study)
    assert progress(user) == {"Ben": "10 of 11", "Maria": "9 of 11"}

    user.reason = "not a tooth"

    # A face was among the photos.
    open_in_grid(user, photo_named(study, "holiday"))
    user.press("Exclude…")
    assert progress(user) == {"Ben": "10 of 10", "Maria": "9 of 10"}
    assert "10 photos (1 more excluded)" in user.reads()

    # Maria reads her last photo under a mistyped name, although she is questioned.
    user.press("2 Annotate")
    user.type(user.step.new_name, "Mraia")
    user.press("Start reading")
    assert "Maria" in user.asked[-1]
    reading_form = user.step.reading_form
    names = [photo.name for photo in reading_form.worklist.photos]
    assert "holiday" not in names
    for _ in range(names.index(MISTYPED_PHOTO)):
        user.key(Qt.Key.Key_Right)
    user.key("0")
    user.key(Qt.Key.Key_Return)
    user.press("1 Study")
    assert progress(user)["Mraia"] == "1 of 10"

    # Cleo's table has Ben's grades in it. Results are looked at before it is noticed.
    user.press("Add photos, import, export")
    import_grades(user, write_cleos_grades(tmp_path / "cleo.csv", ALL_TEETH, seat=1))
    expected = figures(cli, faultless)
    assert figures(cli, study)["agreement"] != expected["agreement"]
    user.press("3 Agreement")
    assert expected["agreement"]["headline"] not in user.reads()
    user.press("1 Study")

    corrected_grades = write_cleos_grades(tmp_path / "cleo.csv", ALL_TEETH)
    import_grades(user, corrected_grades, as_correction=True)

    user.press("► Examiners")
    roster = user.step.roster.names
    listed = [roster.item(row).text() for row in range(roster.count())]
    user.click_cell(roster, listed.index("Mraia"))
    user.will_answer(lambda dialog: dialog.findChild(NameList).setCurrentRow(0))
    user.press("Merge…")
    assert progress(user) == dict.fromkeys(["Ben", "Cleo", "Maria"], "10 of 10")

    user.press("Correct details, erase a patient")
    user.will_choose(write_photo_table(table, ALL_TEETH))
    user.press("Update from a table")
    mended = photo_named(study, "molar_c")
    assert (mended.patient, mended.tooth) == ("P2", 36)

    withdrawn = [photo_named(study, name) for name in WITHDRAWN_TEETH]
    pictures = [study.photos.path(photo).read_bytes() for photo in withdrawn]
    user.will_answer(lambda dialog: dialog.patient.setEditText(WITHDRAWN))
    user.will_answer(lambda dialog: dialog.confirmation.setText(WITHDRAWN))
    user.press("Erase a patient…")
    assert progress(user) == dict.fromkeys(["Ben", "Cleo", "Maria"], "8 of 8")
    assert len(user.step.browser.grid.thumbnails) == 8

    user.press("3 Agreement")
    assert expected["agreement"]["headline"] in user.reads()
    # Every figure is the same. Only the mention of the excluded photo is not.
    found = figures(cli, study)
    found["agreement"]["notes"].remove("Left out 1 photo (excluded).")
    assert found["agreement"] == expected["agreement"]
    assert sum(found["evaluate"]["left_out"].values()) == 1
    assert found["evaluate"] | {"left_out": {}, "notes": []} == expected["evaluate"]

    traces = [WITHDRAWN.encode(), *(name.encode() for name in WITHDRAWN_TEETH)]
    for path in study.folder.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        assert content not in pictures, path
        for trace in traces:
            assert trace.lower() not in (bytes(path) + content).lower(), path
