"""The steps show what is done, what comes next and why one is not ready."""

from qtpy.QtWidgets import QPushButton
from studies import make_study, read, square

from napari_dental.progress import silent
from napari_dental.widgets.step_advice import work_so_far


def states(user):
    user.advice()
    buttons = user.sees(QPushButton)[:6]
    return [button.accessibleDescription() for button in buttons]


def test_the_steps_follow_the_work(user, tmp_path):
    user.open(make_study(tmp_path / "empty", photos=0))
    assert "Next: add your photos here." in user.advice()
    assert states(user) == ["next", *["not ready"] * 5]

    study = make_study(tmp_path, photos=2)
    first, second = study.cases()
    user.open(study, "5 Train")
    assert "Train needs the examiners' answers" in user.advice()
    assert states(user) == ["done", "next", "not ready", "later", *["not ready"] * 2]
    assert not user.button("Train and evaluate").isEnabled()
    read(study, "Ana", first)
    assert "1 reading is still to do, by Ana, under 2 Annotate." in user.advice()
    read(study, "Ana", second)
    assert "One examiner has finished" in user.advice()
    assert states(user) == ["done", "done", "next", "later", "later", "later"]


def test_a_tick_outlasts_reopening_but_not_a_new_reading(user, tmp_path):
    study = make_study(tmp_path, photos=1)
    read(study, "Ana", study.cases()[0])
    read(study, "Ben", study.cases()[0])
    user.open(study, "3 Agreement")
    assert states(user)[2:4] == ["done", "next"]
    user.press("1 Study")
    user.open(study)
    assert states(user)[2:4] == ["done", "next"]
    read(study, "Cy", study.cases()[0], square())
    assert states(user)[2:4] == ["next", "later"]


def test_the_advice_is_the_same_whatever_was_answered(tmp_path):
    seen = []
    for name, lesions in (("agreed", None), ("disputed", square())):
        study = make_study(tmp_path / name, photos=1)
        read(study, "Ana", study.cases()[0])
        read(study, "Ben", study.cases()[0], lesions)
        seen.append(vars(work_so_far(study, silent)) | {"key": ""})
    assert seen[0] == seen[1]
