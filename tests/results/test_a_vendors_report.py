"""The report of a study that tests somebody's masks."""

import pytest
from results.graded import study_of
from sklearn.metrics import roc_auc_score
from studies import SHAPE, make_study, square

from napari_dental.core.answer import Answer
from napari_dental.core.outline import Outline
from napari_dental.core.result_table import ResultTable
from napari_dental.formats.models.plan import ModelPlan
from napari_dental.learning.papers_classifiers import train_papers_classifiers
from napari_dental.progress import silent
from napari_dental.report.findings import gather
from napari_dental.report.first_screen import first_screen
from napari_dental.report.flow import flows
from napari_dental.report.manuscript import manuscript_of
from napari_dental.report.parts import Examples, Plot
from napari_dental.report.sections import sections
from napari_dental.report.study_models import model_named
from napari_dental.report.tables import detection_table, smile_table
from napari_dental.study.tags import Tag, Tags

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
    return Answer.of_presence(mask is LESION, lesions=mask, probability=chance)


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


def test_the_imported_model_leads(findings, report):
    assert first_screen(findings)[2].startswith("Vendor: ")
    headings = list(report)
    assert headings.index("Model: Vendor") + 1 == headings.index("The detector")
    models, pairs = of_kind(ResultTable, report["The models side by side"])
    assert [row[0] for row in models.rows] == ["Vendor", "detector"]
    assert pairs.rows[0][0] == "Vendor minus detector"
    assert report["Causes of error"][0].startswith("By overlap, Vendor is wrong on 3")
    assert "The detector was scored for comparison." in " ".join(report["Methods"])
    assert findings.as_json()["evaluation"]["model"] == "detector"


def test_each_model_has_its_flow_with_the_missing_mask(findings, report):
    vendor, detector = flows(findings)
    assert vendor.table().rows == [
        ["Photos in the study", 8],
        ["Vendor scored against a reference", 8],
        ["Left out: with no answer (a probability alone), scored as wrong", 1],
        ["Vendor gave an answer", 7],
    ]
    assert detector.stages[-1][:2] == ("Detector scored against a reference", 8)
    whose = [plot.caption.split(":")[0] for plot in report["Flow of photos"]]
    assert whose == ["Vendor", "The detector"]


def test_classifiers_wait_until_somebody_trains_them(tmp_path):
    study = vendor_study(tmp_path)
    report = sections(gather(study))
    assert "Classifiers" not in report
    assert "support vector machine" not in " ".join(report["Methods"])

    train_papers_classifiers(study)

    findings = gather(study)
    assert "Classifiers" in sections(findings)
    assert flows(findings)[1].stages[-1][:2] == ("Classified end to end", 8)


def test_without_references_there_is_no_word_of_classifiers(tmp_path):
    study = make_study(tmp_path, 1, scale="binary", detector="threshold")
    add_answers(study, [Answer.of_presence(True)])
    report = sections(gather(study))
    assert "Classifiers" not in report
    assert "to score Vendor on." in " ".join(report["Models without a score"])


def pictured(study):
    (examples,) = of_kind(Examples, sections(gather(study))["Causes of error"])
    assert all(case.outlined_tooth for _, case in examples.cases)
    photos = study.cases()
    return [(heading, photos.index(case.photo)) for heading, case in examples.cases]


def test_the_vendors_errors_are_cropped_to_the_detectors_teeth(tmp_path):
    study = vendor_study(tmp_path)
    assert pictured(study) == [
        ("false negative", MISSED),
        ("false negative", NO_MASK),
        ("false positive", FALSE_ALARM),
    ]

    tags = Tags(study, model_named(study, "Vendor").identity)
    tags.set(study.cases()[FALSE_ALARM].id, Tag(cause="stain", who="Ana"))
    assert pictured(study) == [("stain", FALSE_ALARM)]


def test_a_model_that_draws_nothing_is_pictured_without_outlines(tmp_path):
    study = study_of(tmp_path, [(LESION, LESION, None)], scale="binary")
    add_answers(study, [Answer.of_presence(False)])
    (examples,) = of_kind(Examples, sections(gather(study))["Causes of error"])
    ((_, case),) = examples.cases
    assert (case.reference.lesions, examples.has_outlines) == (None, False)


def test_the_report_says_why_an_error_is_not_pictured(tmp_path):
    study = study_of(tmp_path, [(LESION, LESION, None)], scale="binary")
    add_answers(study, [vendors_answer(NOTHING, 0.1)])
    findings = gather(study)
    del findings.models[1:]  # the detector, which alone outlines the tooth

    causes = {"Causes": sections(findings)["Causes of error"]}
    examples = manuscript_of(findings, causes, silent).sections["Causes"][-1]

    assert examples.pictures == []
    assert examples.withheld == (
        "Not pictured: 1 example with no outline of the tooth to crop the photo to."
    )


def test_each_table_with_an_auc_says_how_it_counts_no_answer(tmp_path):
    study = vendor_study(tmp_path)
    answers = [Answer.of_presence(p > 0.5, probability=p) for p in CHANCES]
    add_answers(study, answers, "Whole")
    add_answers(study, [None, *answers[1:]], "Holed")
    _, whole, holed, _ = (scored.evaluation for scored in gather(study).models)

    for table_of in (detection_table, smile_table):
        assert table_of(whole).rows[-1][0] == "AUC"
        assert table_of(holed).rows[-1][0] == "AUC, with no answer counted as wrong"
