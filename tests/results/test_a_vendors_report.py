"""The report of a study that tests somebody's masks."""

import pytest
from results.graded import study_of
from sklearn.metrics import roc_auc_score
from studies import SHAPE, square

from napari_dental.core.answer import Answer
from napari_dental.core.outline import Outline
from napari_dental.core.result_table import ResultTable
from napari_dental.formats.models.plan import ModelPlan
from napari_dental.report.findings import gather
from napari_dental.report.parts import Plot
from napari_dental.report.sections import sections

LESION = square()
NOTHING = Outline.empty(SHAPE)
TRUTH = [1, 1, 1, 1, 0, 0, 0, 0]
MASKS = [LESION, LESION, NOTHING, None, NOTHING, NOTHING, NOTHING, LESION]
CHANCES = [0.9, 0.7, 0.3, 0.8, 0.1, 0.2, 0.25, 0.6]
MISSED, NO_MASK, FALSE_ALARM = 2, 3, 7


def add_answers(study, answers, name="Vendor"):
    plan = ModelPlan.begin(study, name, "a test", replace=False)
    for photo, answer in zip(study.cases(), answers, strict=True):
        if answer:
            plan.add(photo, answer)
    plan.set_lone_probabilities_aside()
    plan.carry_out()


def vendors_answer(mask, chance):
    if mask is None:
        return Answer.of_presence(True, probability=chance, by_probability=True)
    return Answer.of_presence(bool(mask), lesions=mask, probability=chance)


def vendor_study(folder):
    """As where the dentists' masks are imported, no reading outlines the tooth."""
    shown = [LESION if is_carious else None for is_carious in TRUTH]
    teeth = [(lesion, lesion, f"P{n}") for n, lesion in enumerate(shown)]
    study = study_of(folder, teeth, scale="binary", folds=2)
    add_answers(study, map(vendors_answer, MASKS, CHANCES))
    return study


def of_kind(kind, parts):
    return [part for part in parts if isinstance(part, kind)]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return gather(vendor_study(tmp_path_factory.mktemp("vendor")))


@pytest.fixture(scope="module")
def report(findings):
    return sections(findings)


def test_the_auc_says_that_it_counts_a_missing_mask_as_wrong(findings, report):
    result = findings.as_json()["models"]["Vendor"]
    ranked_last = [*CHANCES[:NO_MASK], 0, *CHANCES[NO_MASK + 1 :]]
    assert result["auc"].value == pytest.approx(roc_auc_score(TRUTH, ranked_last))
    assert result["auc_where_answered"].value == pytest.approx(11 / 12)

    (roc,) = [p for p in of_kind(Plot, report["Model: Vendor"]) if p.name == "roc"]
    side_by_side = report["The models side by side"]
    for words in (roc.caption, side_by_side[1]):
        assert "counts 1 photo with no answer as wrong at every cut-off" in words
        assert "On the 7 answered photos alone it is 0.92 (" in words
    table = of_kind(ResultTable, side_by_side)[0]
    assert table.header[-1] == "AUC, with no answer counted as wrong"
    assert "an unanswered photo was ranked below" in " ".join(report["Methods"])
