"""Reading follows the study's scale: its grades, keys, questions and codes."""

import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QAbstractButton, QApplication, QLabel
from studies import make_study, read, write_photo

from napari_dental.core.marking import Marking
from napari_dental.core.scale import Grade, Scale
from napari_dental.scales.scale_file import ScaleFile, example_copy
from napari_dental.study import Protocol, Study
from napari_dental.study.readings.open_reading import OpenReading
from napari_dental.study.readings.verdicts import GradeGiven, VerdictRefused
from napari_dental.study.readings.worklist import Worklist
from napari_dental.widgets.annotate.how_to_read import EXAMPLE_SIDE
from napari_dental.widgets.common.choice_keys import choice_keys

ENTER = Qt.Key.Key_Return
LEFT = Qt.Key.Key_Left
RIGHT = Qt.Key.Key_Right
CTRL = Qt.KeyboardModifier.ControlModifier


def study_on(scale, folder, photos=3, pictures=()):
    scale_file = ScaleFile(scale, dict(pictures))
    study = Study.create(folder / "study", Protocol(scale=scale.name), scale_file)
    for number in range(photos):
        study.photos.add(write_photo(folder / "originals" / f"{number}.png", number))
    return study


def stored(form, position):
    photo = form.worklist.photos[position]
    return form.study.readings.get("Ana", photo.id, form.worklist.round)


def press(user, *keys):
    for key in keys:
        menu = QApplication.activePopupWidget()
        if menu:
            user.qtbot.keyClick(menu, key)
            user.wait()
        else:
            user.key(key)


def test_icdas_is_read_by_keys_alone_with_its_first_digit_activity_and_codes(
    user, tmp_path
):
    user.open(make_study(tmp_path, photos=5))
    form = user.sign_in("Ana")
    press(user, "4")
    assert "ICDAS 4? Press Enter" in user.reads()
    press(user, ENTER)
    press(user, "Q", "0", "Q", "4", "3", "S", "2", ENTER)
    assert "ICDAS 3, restoration 4, activity active" in user.reads()
    press(user, "9", "7")
    press(user, "S", "1", "0", ENTER)

    plain, restored, missing, sound = (stored(form, n) for n in range(4))
    assert (plain.status, plain.grade, plain.lesions) == ("done", 4, None)
    assert plain.answers == {"restoration": "0"}
    assert plain.blindness == "blind"
    assert plain.seconds > 0
    assert restored.grade == 3
    assert restored.answers == {"restoration": "4", "activity": "active"}
    assert (missing.status, missing.code) == ("cannot assess", "97")
    assert (sound.grade, sound.answer_to("activity")) == (0, None)

    press(user, LEFT, LEFT)
    assert "Code 97" in user.reads()
    press(user, "2", ENTER, LEFT, LEFT)
    assert (stored(form, 2).grade, stored(form, 2).code) == (2, None)
    assert user.button("Restoration (Q): 4")
    assert stored(form, 1) == restored


def test_a_slip_of_the_keys_never_becomes_a_grade(user, tmp_path):
    user.open(make_study(tmp_path))
    form = user.sign_in("Ana")
    press(user, "4", ENTER, ENTER)  # the last photo's grade is not this one's
    assert stored(form, 1) is None
    press(user, "5", RIGHT)
    assert "Photo 2 was not given ICDAS 5" in user.reads()
    assert stored(form, 1) is None

    press(user, "2")
    user.drag((40, 40), (40, 60))
    press(user, "4", ENTER)
    assert "your outlines make this tooth ICDAS 2" in user.reads()
    user.key("Z", CTRL)
    press(user, ENTER)
    assert "No grade is chosen" in user.reads()
    assert stored(form, 2).status == "draft"


def test_a_long_scale_without_outlines_has_one_key_for_each_grade_and_no_tools(
    user, tmp_path
):
    grades = tuple(Grade(f"stage {letter}") for letter in "abcdefghijkl")
    scale = Scale("wear", grades, "wear", outlines="none", instructions="Look closely.")
    user.open(study_on(scale, tmp_path))
    form = user.sign_in("Ana")
    captions = " ".join(each.text() for each in user.sees(QAbstractButton))
    assert "Brush" not in captions
    assert "Look closely." in user.reads()
    assert not {"caries", "lesion", "sound"} & set(user.reads().lower().split())

    user.drag((40, 40), (40, 60))
    press(user, "3", "0")
    user.key("1", CTRL)
    readings = [stored(form, position) for position in range(3)]
    assert [reading.grade for reading in readings] == [3, 0, 11]
    assert [reading.lesions for reading in readings] == [None] * 3

    press(user, "0")
    user.qtbot.waitUntil(lambda: "read every photo" in user.reads())
    assert "Photo 3 is changed from stage l to stage a." in user.reads()
    assert user.button("Stage a").isChecked()


def test_one_key_lays_the_example_pictures_over_the_photo(user, tmp_path):
    name, content = example_copy(write_photo(tmp_path / "example.png", seed=9))
    grades = (
        Grade("clear"),
        Grade("stained", "Brown <b>or</b> black", examples=(name,)),
    )
    scale = Scale("stain", grades, "stain")
    user.open(study_on(scale, tmp_path, pictures={name: content}))
    user.sign_in("Ana")

    def widths_of_pictures():
        labels = user.canvas.findChildren(QLabel)
        return [label.pixmap().width() for label in labels if label.isVisible()]

    press(user, "I")
    assert widths_of_pictures().count(EXAMPLE_SIDE) == 1
    press(user, "I")
    assert not widths_of_pictures()


@pytest.mark.parametrize(
    "names", [["0", "0.5", "1", "2"], ["1", "2", "3"], ["none", "2", "1", "12", "bad"]]
)
def test_no_key_gives_a_grade_with_another_number(names):
    keys = choice_keys(names)
    assert len(set(keys)) == len(names)
    for name, key in zip(names, keys, strict=True):
        if len(name) == 1:
            assert key == name


def test_a_grade_alone_is_refused_where_outlines_are_required(tmp_path):
    grades = (Grade("clear"), Grade("stained"))
    study = study_on(Scale("stain", grades, "stain", outlines="required"), tmp_path)
    opened = OpenReading(Worklist(study, "Ana"), study.cases()[0])
    with pytest.raises(VerdictRefused, match="Nothing is painted"):
        opened.save(Marking(), GradeGiven(1))
    assert opened.stored is None


def test_passing_a_finished_reading_gives_it_no_answer_and_no_time(tmp_path):
    study = make_study(tmp_path)
    photo = study.cases()[0]
    finished = read(study, "Ana", photo)
    opened = OpenReading(Worklist(study, "Ana"), photo)
    opened.start_timing()
    opened.save(finished, "done")
    assert study.readings.get("Ana", photo.id) == finished


def test_grading_leaves_a_format_1_study_as_format_1(tmp_path):
    study = make_study(tmp_path, format=1)
    opened = OpenReading(Worklist(study, "Ana"), study.cases()[0])
    opened.start_timing()
    opened.save(Marking(), GradeGiven(3))
    assert opened.stored.grade == 3
    assert Study(study.folder).protocol.format == 1
