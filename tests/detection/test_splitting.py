import re
import shutil

import numpy as np
import pytest
from studies import make_study, read, square

from napari_dental.caries.splitting import propose_teeth, split_into_teeth
from napari_dental.core.outline import Outline
from napari_dental.errors import UserError
from napari_dental.study import Study
from napari_dental.study.overview import overview
from napari_dental.study.storage import atomic


def test_an_arch_is_corrected_and_split_in_the_dock(user, arch_study, detector):
    (arch,) = arch_study.cases()
    user.open(arch_study, "Detect")
    user.press("Detect this photo")
    assert re.search("3 teeth; the worst is .*cavitated", user.reads())
    user.press("Split into teeth")
    assert user.viewer.layers["teeth"].mode == "paint"
    user.press("Delete")
    user.drag((arch.height // 2, arch.width * 5 // 6))
    user.press("Study")
    assert "corrections are not saved" in user.reads()
    user.press("Save the teeth")
    cases = arch_study.cases()
    assert [case.name for case in cases] == ["arch_tooth01", "arch_tooth02"]
    assert {
        (case.patient, case.tooth, case.split_from, case.columns["clinic"])
        for case in cases
    } == {("P7", None, arch.id, "North")}
    assert [
        detector.detect(arch_study.photos.path(case)).grade > 0 for case in cases
    ] == [False, True]
    assert arch_study.set_aside() == {arch.id: "split into teeth"}
    assert user.step.photo.count() == 2


def test_a_photo_that_gains_a_reading_meanwhile_is_not_split(arch_study):
    (arch,) = arch_study.cases()
    teeth = propose_teeth(arch_study, arch)
    read(arch_study, "Ana", arch)
    with pytest.raises(UserError, match="readings by Ana"):
        split_into_teeth(arch_study, arch, teeth)
    assert arch_study.photos.all() == [arch]


def test_a_full_disk_leaves_the_arch_whole(arch_study, monkeypatch):
    (arch,) = arch_study.cases()
    store = arch_study.photos.store

    def store_only_one(*photo, **details):
        if len(arch_study.photos.ids()) > 1:
            raise OSError("no space left")
        return store(*photo, **details)

    monkeypatch.setattr(arch_study.photos, "store", store_only_one)
    with pytest.raises(OSError, match="no space"):
        split_into_teeth(arch_study, arch, propose_teeth(arch_study, arch))
    assert arch_study.cases() == [arch]


def test_specks_make_no_case_and_nothing_is_split_twice(tmp_path):
    study = make_study(tmp_path, 1)
    (photo,) = study.cases()
    with pytest.raises(UserError, match="paint each tooth"):
        split_into_teeth(study, photo, Outline.empty(photo.shape))
    painted = np.maximum(square(0, 0, 50).to_array(), square(80, 100, 1).to_array())
    (tooth,) = split_into_teeth(study, photo, Outline.from_array(painted))
    for again in (photo, tooth):
        with pytest.raises(UserError, match="cannot be split"):
            split_into_teeth(study, again, square(shape=again.shape))


class Killed(BaseException):
    """Stops the split, whose folder was copied as a kill would have left it."""


def row_of_teeth(photo, number):
    painted = np.zeros(photo.shape, np.uint8)
    for n in range(number):
        painted[30:60, 10 + 30 * n : 25 + 30 * n + number] = 1
    return Outline.from_array(painted)


@pytest.mark.parametrize("writes", range(7))
def test_a_kill_after_any_write_leaves_a_photo_that_can_be_split_again(
    tmp_path, monkeypatch, writes
):
    study = make_study(tmp_path, 1)
    (arch,) = study.cases()
    left = iter(range(writes))
    at_the_kill = tmp_path / "at the kill"

    def rename_until_killed(old, new):
        old.replace(new)
        if next(left, None) is None:
            shutil.copytree(study.folder, at_the_kill)
            raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(atomic, "rename", rename_until_killed)
        with pytest.raises(Killed):
            split_into_teeth(study, arch, row_of_teeth(arch, 3))

    reopened = Study(at_the_kill)
    assert (reopened.cases(), overview(reopened).problems()) == ([arch], [])
    teeth = split_into_teeth(reopened, arch, row_of_teeth(arch, 2))
    assert (len(teeth), Study(at_the_kill).cases()) == (2, teeth)
    assert not overview(reopened).problems()
