"""What the overview counts as still to be read."""

from studies import make_study, read

from napari_dental.study.overview import overview
from napari_dental.study.rounds.planning import plan_calibration


def test_a_benchmark_owes_nothing_in_their_own_calibration(tmp_path):
    study = make_study(tmp_path, photos=4)
    for photo in study.cases():
        read(study, "Ana", photo)
        read(study, "Ben", photo)
    number = plan_calibration(study, "ana", photos=2)
    assert list(overview(study).rounds[number]) == ["Ben"]
    assert overview(study).unfinished_by_round == {number: 2}

    photo = study.photos.get(study.rounds()[number].photos[0])
    read(study, "Ana", photo, round=number)
    assert list(overview(study).rounds[number]) == ["Ana", "Ben"]
    assert overview(study).unfinished_by_round == {number: 2}
