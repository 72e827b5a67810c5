import pytest
from studies import make_study, read, square

from napari_dental.study.decisions import DecisionLog

ON_THE_GROUND = (4, 4)
ON_THE_TOOTH = (25, 30)


@pytest.fixture
def study(tmp_path):
    """Its one photo is carious to Ana, and sound to Ben."""
    study = make_study(tmp_path, 1)
    (photo,) = study.cases()
    read(study, "Ana", photo, square(label=2))
    read(study, "Ben", photo)
    return study


def edit_reading_by(examiner, user, study):
    user.open(study, "Agreement")
    user.press("Start the panel meeting")
    user.choose(user.step.decision_form.source, examiner)
    user.press("Edit the outline")
    user.agrees = False


def decision(study):
    return DecisionLog(study).ruling(study.cases()[0].id)


def question_on_recording(user):
    user.asked.clear()
    user.press("Record the decision")
    user.wait()
    return " ".join(user.asked)


def test_paint_makes_a_sound_tooth_carious_only_after_a_question(user, study):
    edit_reading_by("Ben", user, study)
    user.drag(ON_THE_GROUND)
    question = question_on_recording(user)
    assert "a speck of paint" in question
    assert "from 0 to 1" in question
    assert decision(study) is None

    user.press("Undo")
    user.drag((30, 40), (30, 70), (60, 70), (60, 40), (30, 40))
    assert "a ring of paint" in question_on_recording(user)

    user.press("Undo")
    user.drag((40, 50), (40, 75))
    question = question_on_recording(user)
    assert "paint" not in question
    assert "from 0 to 1" in question
    assert decision(study) is None

    user.agrees = True
    question_on_recording(user)
    assert decision(study).marking.grade == 1


def test_slips_beside_a_lesion_are_questioned_and_a_touch_up_is_not(user, study):
    edit_reading_by("Ana", user, study)
    user.drag(ON_THE_TOOTH)
    assert "lesions: it has a speck" in question_on_recording(user)
    user.press("Undo")

    user.drag(ON_THE_GROUND, (4, 40))
    assert "off the tooth" in question_on_recording(user)
    user.press("Undo")

    user.press("Tooth")
    user.drag(ON_THE_GROUND)
    assert "tooth: it has a speck" in question_on_recording(user)
    user.press("Undo")
    user.press("Tooth")
    assert decision(study) is None

    user.drag((50, 65), (50, 80))
    assert question_on_recording(user) == ""
    assert decision(study).marking.lesions.area > square().area
