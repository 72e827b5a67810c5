"""An assisted round is set against the blind one, by a reference fair to both."""

import pytest
from graded_models import add_model
from studies import make_study

from napari_dental.core.answer import Answer
from napari_dental.metrics.drafting import plan_assisted_round
from napari_dental.scales import built_in
from napari_dental.study import Reading
from napari_dental.study.rounds.drafts import as_draft, shown_answer, stored_draft

TRUTH = [0, 0, 0, 0, 3, 3, 3, 3]
DRAFTS = [0, 3, 3, 0, 3, 3, 5, None]


def give(study, examiner, grades, round=1, seconds=None, **more):
    for photo, grade in zip(study.cases(), grades, strict=True):
        if grade is None:
            continue
        plan = study.rounds().get(round)
        draft = stored_draft(study, plan, photo.id) if plan else None
        reading = Reading(
            examiner=examiner,
            status="done",
            grade=grade,
            assistance=draft,
            seconds=seconds,
            **more,
        )
        study.readings.save(photo.id, reading, round, replacing=None)


@pytest.fixture
def study(tmp_path):
    """Ana misses two teeth that her three colleagues find."""
    study = make_study(tmp_path, photos=8)
    give(study, "Ana", [0, 0, 0, 0, 0, 0, 3, 3], seconds=10)
    for colleague in ("Ben", "Cy", "Di"):
        give(study, colleague, TRUTH, seconds=8)
    plan_assisted_round(add_model(study, DRAFTS))
    return study


def shares(figure):
    return [figure[key]["value"] for key in ("blind", "assisted", "difference")]


def counted(share):
    return round(share["value"] * share["n"]), share["n"]


def test_each_examiner_is_set_against_their_blind_round(study, cli):
    give(study, "Ana", [0, 3, 0, 0, 3, 3, 5, 3], round=2, seconds=4)
    give(study, "Ben", [3, 0, 0, 0, 3, 3, 3, 3], round=2, seconds=6)
    result = cli("assistance", study.folder, "--json")

    ana = result["examiners"]["Ana"]
    assert shares(ana["sensitivity"]) == [0.5, 1, 0.5]
    assert shares(ana["specificity"]) == [1, 0.75, -0.25]
    assert shares(ana["exact_grade"]) == [0.75, 0.75, 0]
    assert shares(ana["seconds"]) == [10, 4, -6]
    assert counted(ana["sway"]["presence"]["into_error"]) == (1, 2)
    assert counted(ana["sway"]["presence"]["out_of_error"]) == (2, 2)
    assert counted(ana["sway"]["grade"]["into_error"]) == (2, 3)
    # Ben's new error is his own: the draft on that photo was right.
    ben = result["examiners"]["Ben"]
    assert counted(ben["sway"]["presence"]["into_error"]) == (0, 2)
    assert shares(result["mean"]["accuracy"]) == [0.875, 0.875, 0]
    assert result["mean"]["accuracy"]["difference"]["low"] < -0.5
    assert result["mean"]["seconds"]["difference"]["value"] == -4
    assert "do not show whether vendor's drafts help" in result["summary"]
    assert "1 right answer wrong, and 2 wrong answers right" in result["summary"]


def test_a_blind_answer_is_not_scored_against_its_own_vote(tmp_path, cli):
    study = make_study(tmp_path, photos=2)
    give(study, "Ana", [0, 0], seconds=9)
    plan_assisted_round(add_model(study, [3, 3]))
    give(study, "Ana", [3, 3], round=2, seconds=5)
    alone = cli("assistance", study.folder, "--json")
    assert shares(alone["mean"]["accuracy"]) == [None] * 3
    assert shares(alone["mean"]["seconds"]) == [9, 5, -4]
    assert "One examiner is too few" in alone["summary"]
    assert "import an outside reference" in alone["notes"][-1]

    give(study, "Ben", [3, 3])
    accuracy = cli("assistance", study.folder, "--json")["mean"]["accuracy"]
    assert shares(accuracy) == [0, 1, 1]
    assert accuracy["difference"]["low"] is None


def test_an_outside_reference_judges_a_lone_examiner(tmp_path, cli):
    study = make_study(tmp_path, photos=2)
    give(study, "Ana", [0, 0])
    plan_assisted_round(add_model(study, [3, 3]))
    give(study, "Ana", [3, 3], round=2)
    histology = tmp_path / "histology.csv"
    histology.write_text("photo,histology\nt00,3\nt01,0\n")
    cli("decide", study.folder, histology, "--by", "Lab")
    ana = cli("assistance", study.folder, "--json")["examiners"]["Ana"]
    assert shares(ana["sensitivity"]) == [0, 1, 1]
    assert shares(ana["specificity"]) == [1, 0, -1]
    assert ana["seconds"]["blind"]["value"] is None


def test_what_was_learnt_from_the_reference_is_no_credit_to_the_drafts(study, cli):
    give(study, "Ana", TRUTH, round=2, saw=("the reference",))
    result = cli("assistance", study.folder, "--json")
    assert not result["examiners"]
    assert "8 assisted readings made after seeing" in result["notes"][0]


def test_a_round_that_is_unread_or_not_assisted_is_refused(study, cli):
    assert "Nobody has finished" in cli("assistance", study.folder, status=2).output
    refusal = cli("assistance", study.folder, "--round", "1", status=2).output
    assert "Round 1 is not an assisted round; choose from 2" in refusal


def test_a_healthy_class_of_two_grades_is_not_drafted_as_the_condition():
    healthy = Answer(present=False, one_of=(0, 1), look="no fluorosis")
    draft = as_draft("vendor", healthy, built_in("dean"))
    assert draft.grade_name == "no fluorosis"
    assert shown_answer(draft).present is False


def test_the_agreement_step_shows_it_at_a_press(study, user):
    give(study, "Ana", TRUTH, round=2, seconds=4)
    give(study, "Ben", TRUTH, round=2, seconds=5)
    user.open(study, "3 Agreement")
    user.press("With and without AI")
    assert "Accuracy for caries went from 87.5% to 100.0%" in user.reads()
    user.press("With and without AI")
    assert "Accuracy for caries" not in user.reads()
    assert "The figures in full" in user.reads()
