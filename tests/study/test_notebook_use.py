"""A study's objects as a researcher meets them in a notebook."""

import doctest

import pytest
from studies import read, square, write_photo

from napari_dental.core import wording
from napari_dental.study import Protocol, Study
from napari_dental.study.readings import reading
from napari_dental.study.rules import protocol


def test_paths_can_be_text_and_each_object_shows_what_it_is(tmp_path):
    Study.create(str(tmp_path / "study"), Protocol(scale="binary", quorum=2))
    study = Study(str(tmp_path / "study"))
    original = write_photo(tmp_path / "molar.png")
    photo = study.photos.add(str(original), patient="P07", tooth=36)
    answer = read(study, "Ana", photo, square(side=40), saw=("Ben",))

    assert repr(study) == f"<Study in {study.folder}: binary scale, 1 photo>"
    assert repr(study.protocol) == (
        "Protocol(scale='binary', purpose='measure', quorum=2)"
    )
    assert repr(photo) == (
        f"Photo(name='molar', id='{photo.id}', shape=(96, 128), patient='P07', "
        "tooth=36)"
    )
    assert repr(answer) == (
        "Reading(examiner='Ana', status='done', grade=1, lesions=<1,600 pixels>, "
        "saw=('Ben',))"
    )


@pytest.mark.parametrize("module", [protocol, reading, wording])
def test_the_examples_in_docstrings_hold(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed
