"""On two grades a weighted figure repeats the unweighted one, and is not shown."""

import pytest
from studies import make_study

from napari_dental.agreement.analysis import analyse
from napari_dental.report.methods.examiners import agreement as methods_of
from napari_dental.study import Reading

ANA = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1]
BEN = [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1]


def agreement_on(folder, scale):
    study = make_study(folder, len(ANA), scale=scale)
    for examiner, grades in {"Ana": ANA, "Ben": BEN}.items():
        for photo, grade in zip(study.cases(), grades, strict=True):
            reading = Reading(examiner=examiner, status="done", grade=grade)
            study.readings.save(photo.id, reading, replacing=None)
    return analyse(study)


@pytest.mark.parametrize(("scale", "is_shown"), [("binary", False), ("bewe", True)])
def test_weighted_figures_need_three_grades(tmp_path, scale, is_shown):
    agreement = agreement_on(tmp_path, scale)

    tables = str([(each.header, each.text()) for each in agreement.tables().values()])
    for name in ("Linear kappa", "Quadratic kappa", "AC2", "alpha, ordinal"):
        assert (name in tables) == is_shown
    assert ("Linear kappa" in agreement.matrices()) == is_shown
    methods = " ".join(methods_of(agreement))
    assert ("quadratic weights" in methods) == is_shown
    assert "no order" not in methods
    (pair,) = agreement.as_json()["pairs"]
    for key in ("kappa", "linear_kappa", "quadratic_kappa"):
        assert pair[key]["value"] == pytest.approx(2 / 3)
