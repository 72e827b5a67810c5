"""The Study and Train steps say what is true, and fit a small laptop's screen."""

import pytest
from studies import make_study, read, square

from napari_dental.study.planning import plan_calibration, plan_retest


@pytest.fixture
def study(tmp_path):
    study = make_study(tmp_path, photos=4, detector="threshold")
    for photo in study.cases():
        for examiner in ("Ana", "Ben"):
            read(study, examiner, photo, square())
    return study


def test_nobody_has_finished_while_a_later_round_is_unread(user, study):
    user.open(study)
    assert "These examiners have finished" in user.reads()

    plan_calibration(study, "Ana", photos=2)
    user.open(study)
    assert "finished" not in user.reads()
    assert "2 readings are still to do in round 2, under Annotate." in user.reads()
    in_calibration = [row for row in user.cells(user.step.progress) if row[1] == "2"]
    assert in_calibration == [["Ben", "2", "0", "0", "0", "2"]]

    plan_retest(study, share=0.5)
    user.open(study)
    assert "4 readings are still to do in rounds 2 and 3, under" in user.reads()
