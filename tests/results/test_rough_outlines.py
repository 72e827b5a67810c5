"""A model that finds every lesion is never said to find none."""

import pytest
from results.graded import study_of
from studies import square

from napari_dental.progress import silent
from napari_dental.report.detection_page import detection_page_parts
from napari_dental.report.findings import gather
from napari_dental.report.first_screen import first_screen
from napari_dental.report.review_making import make_review
from napari_dental.report.sections import sections
from napari_dental.report.tables import detection_table

BOTH_FACTS = (
    "The detector is right on 4 of 4 teeth as to whether there is any caries, and on 1 "
    "if its outline must also match the examiners'."
)
FOUND = "That includes 3 teeth on which it rightly said that there is caries"


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    rough = (square(), square(top=30, left=40, side=40), None)
    teeth = [rough, rough, rough, (None, None, None)]
    return gather(study_of(tmp_path_factory.mktemp("rough"), teeth))


def test_detect_and_the_report_lead_with_both_facts(findings):
    assert next(detection_page_parts(findings.models[0])) == BOTH_FACTS
    summary = sections(findings)["Detection"][0]
    assert summary.startswith(f"{BOTH_FACTS} Its sensitivity is 100.0% (")
    assert "by presence and 0.0% (" in summary
    line = first_screen(findings)[2]
    assert line.startswith("The detector: sensitivity 100.0% (")
    assert "whether there is any caries, or 0.0% (" in line


def test_no_table_says_that_none_was_called_caries(findings):
    rows = {name: rest for name, *rest in detection_table(findings.evaluation).text()}
    by_overlap, by_presence = rows["Positive predictive value"]
    assert by_overlap == "undefined: none counts as positive by overlap"
    assert by_presence.startswith("100.0%")


def test_a_count_of_errors_says_how_many_are_only_of_the_outline(findings):
    assert FOUND in sections(findings)["Causes of error"][0]
    evaluation = findings.evaluation
    review = make_review(evaluation, evaluation.matrices, silent)
    explained = [FOUND in each.explanation for each in review.matrices.values()]
    assert explained == [True, True, False]


def test_the_json_has_both_headlines(findings):
    result = findings.evaluation.as_json()
    assert result["headline"].accuracy.worst.value == 1 / 4
    assert result["headline_by_presence"].accuracy.worst.value == 1
