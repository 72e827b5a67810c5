"""Detect's results and Review's gallery, through the real window."""

import json

import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QAbstractSlider
from results.graded import mistaken_teeth, plain_teeth, study_of
from studies import read, square

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.panel import queue
from napari_dental.caries.differences import MISSED, tooth_thumbnail
from napari_dental.core.outline import Outline
from napari_dental.metrics import loaded_references
from napari_dental.report.links import MatrixCell
from napari_dental.study.readings.exposure import seen_by
from napari_dental.widgets.common import who_is_looking
from napari_dental.widgets.common.figure_view import FigureView
from napari_dental.widgets.common.statistics_table import StatisticsTable
from napari_dental.widgets.review import case_panel

OUTCOMES = "What the detector found"


def tags(study):
    return {
        path.stem: json.loads(path.read_text())["cause"]
        for path in study.folder.glob("tags/*/*.json")
    }


def in_gallery(user):
    """The ids of the gallery's photos, once those in view are drawn."""
    gallery = user.step.gallery
    user.qtbot.waitUntil(lambda: not gallery.busy)
    return [thumbnail.key for thumbnail in gallery.thumbnails]


def shown_to(study, name):
    return {photo.id for photo in study.cases() if seen_by(study, name, photo.id)}


def click_outcome(user, truth, predicted):
    figure = user.sees(FigureView)[0]
    cell = MatrixCell(
        matrix=OUTCOMES, truth=truth, predicted=predicted, model="detector"
    )
    (area,) = [area for area in figure.figure.areas if area.link == cell]
    middle = figure.rectangle_of(area).center().toPoint()
    user.qtbot.mouseClick(figure, Qt.MouseButton.LeftButton, pos=middle)
    user.wait()


def test_a_cell_of_detect_leads_to_its_photos_and_one_key_tags_the_cause(
    user, tmp_path, monkeypatch
):
    study = study_of(tmp_path, plain_teeth(2) + mistaken_teeth(), folds=2)
    for photo in study.cases():
        read(study, "Ben", photo, study.readings.get("Ana", photo.id).lesions)
    *_, small, large, _, misplaced = study.cases()
    user.open(study)
    user.lookers = ["Ana"]
    user.press("4 Detect")
    user.press("Detect all photos")
    assert "right on 7 of 10 teeth as to whether there is any caries" in user.reads()
    assert "and on 6 if its outline must also match" in user.reads()
    assert user.sees(StatisticsTable)[-1].table.rows[0][0] == "Ana"
    assert user.asked == []

    click_outcome(user, truth=0, predicted=1)
    review = user.step
    assert user.cells(review.matrix) == [
        ["sound", "2", "2", "0"],
        ["caries", "1", "4", "1"],
    ]
    assert in_gallery(user) == [large.id, small.id]  # the more confident first
    assert shown_to(study, "Ana") == {large.id, small.id}
    assert seen_by(study, "Ana", small.id) == ("the detector", "the reference")

    user.key(Qt.Key.Key_5)  # no photo is open, so none is tagged
    assert tags(study) == {}
    user.click_cell(review.gallery, 0)
    assert f"{large.name}. Reference: sound. The detector: caries." in user.reads()
    user.key(Qt.Key.Key_5)
    user.key(Qt.Key.Key_Right)
    user.type(review.tagger.typed_cause, "Blur")
    user.press("Next")  # at the end of the cell, so nothing moves
    user.press("Back to the gallery")  # words typed but not entered are kept
    assert tags(study) == {large.id: "stain", small.id: "Blur"}
    assert "Cause: stain" in review.gallery.thumbnails[0].caption

    user.click_cell(review.matrix, 1, 3)
    user.key(Qt.Key.Key_Right)
    assert misplaced.name in user.reads()
    assert "overlap 0%" in user.reads()
    assert "2 said cavitated: Ana, Ben." in user.reads()
    monkeypatch.setattr(case_panel, "MOST_LETTERS_OF_NAMES", 5)
    user.key(Qt.Key.Key_Escape)
    user.key(Qt.Key.Key_Right)
    assert "2 said cavitated." in user.reads()
    user.press("Show who said what")
    assert "2 said cavitated: Ana, Ben." in user.reads()
    layer = user.viewer.layers["missed, extra, agreed"]
    assert (layer.data[50, 90], layer.data[50, 35], layer.data.max()) == (1, 2, 2)
    user.key(Qt.Key.Key_H)
    assert not layer.visible
    user.press("Reference is wrong")
    disputes = queue(load_cases(study).all)
    assert [dispute.case.photo for dispute in disputes] == [misplaced]
    user.press("No cause")
    assert misplaced.id not in tags(study)
    assert review.chart.figure_view.isVisible()

    user.key(Qt.Key.Key_Escape)
    assert review.gallery.isVisible()
    user.will_choose(tmp_path / "report.html")
    user.press("Write the report")
    assert "Blur" in (tmp_path / "report.html").read_text("utf-8")
    assert user.offered_name == f"{study.folder.name} report.html"
    user.advice()
    assert user.button("6 Review").accessibleDescription() == "done"


def test_review_opens_on_the_mistakes_once_somebody_says_who_is_looking(user, tmp_path):
    study = study_of(tmp_path, plain_teeth(1) + mistaken_teeth())
    mistakes = {photo.id for photo in study.cases()[-4:]}
    user.start_as_ours()
    user.lookers = []
    user.open(study, "6 Review")
    assert "By overlap, the detector is wrong on 4 of 7 teeth." in user.reads()
    user.key(Qt.Key.Key_Right)
    assert in_gallery(user) == []
    assert not (study.folder / "seen").exists()

    user.lookers = ["Ben"]
    user.press("Show the photos")
    assert set(in_gallery(user)) == mistakes == shown_to(study, "Ben")
    verdicts = [each.marks[0].words for each in user.step.gallery.thumbnails]
    assert verdicts == ["false alarm", "false alarm", "missed", "poorly outlined"]

    user.lookers = ["Cai"]
    user.press("Somebody else")
    assert set(in_gallery(user)) == mistakes == shown_to(study, "Cai")


def test_only_thumbnails_in_view_are_recorded_and_scrolling_later_asks_again(
    user, tmp_path, monkeypatch
):
    study = study_of(tmp_path, [(square(), None, f"p{n}") for n in range(30)])
    user.lookers = ["Ben"]
    user.open(study, "6 Review")
    gallery = user.step.gallery
    listed = in_gallery(user)
    at_the_top = set(gallery.keys_in_view())
    assert shown_to(study, "Ben") == at_the_top
    assert listed[-1] not in at_the_top

    monkeypatch.setattr(who_is_looking, "ASK_AGAIN_AFTER", 0)
    user.lookers = ["Cai"]
    to_the_end = QAbstractSlider.SliderAction.SliderToMaximum
    gallery.verticalScrollBar().triggerAction(to_the_end)
    user.qtbot.waitUntil(lambda: listed[-1] in shown_to(study, "Cai"))
    assert shown_to(study, "Ben") == at_the_top

    user.lookers = []
    gallery.verticalScrollBar().triggerAction(to_the_end)
    assert not gallery.isVisible()


def test_paging_beyond_the_thumbnails_in_view_records_both_answers(user, tmp_path):
    study = study_of(tmp_path, [(square(), None, f"p{n}") for n in range(12)])
    user.lookers = ["Ben"]
    user.open(study, "6 Review")
    last = in_gallery(user)[-1]
    assert seen_by(study, "Ben", last) == ()
    for _ in range(12):
        user.key(Qt.Key.Key_Right)
    assert "Photo 12 of 12" in user.reads()
    assert set(seen_by(study, "Ben", last)) == {"the detector", "the reference"}


def test_cancelled_work_does_not_leave_its_notice_up(user, tmp_path):
    user.open(study_of(tmp_path, mistaken_teeth()), "4 Detect")
    user.button("Detect all photos").click()
    user.dock.tasks.cancel()
    user.qtbot.waitUntil(lambda: "Stopped before the end" in user.reads())
    user.press("Try again")
    assert "and on 0 if its outline" in user.reads()


def test_nothing_is_scored_again_until_a_reading_changes(user, tmp_path, monkeypatch):
    study = study_of(tmp_path, mistaken_teeth())
    scored = []
    load = loaded_references.load_cases
    monkeypatch.setattr(
        loaded_references, "load_cases", lambda *given: scored.append(1) or load(*given)
    )
    user.open(study, "6 Review")
    user.key(Qt.Key.Key_Right)
    user.key(Qt.Key.Key_2)
    user.press("4 Detect")
    assert len(scored) == 2

    user.press("1 Study")
    user.open(study, "4 Detect")
    assert "and on 0 if its outline" in user.reads()
    user.press("6 Review")
    assert "Cause: shadow" in user.step.gallery.thumbnails[0].caption
    assert len(scored) == 2

    read(study, "Ana", study.cases()[2])  # she now finds the "missed" tooth sound
    user.press("4 Detect")
    assert "and on 1 if its outline" in user.reads()
    user.press("6 Review")
    assert "wrong on 3 of 4 teeth" in user.reads()


def test_a_thumbnail_leaves_the_inside_of_a_lesion_nearly_as_it_is(tmp_path):
    study = study_of(tmp_path, [(square(), None, "a")])
    (photo,) = study.cases()
    path = study.photos.path(photo)
    bare = tooth_thumbnail(path, Outline.empty(photo.shape), None, 150)
    drawn = tooth_thumbnail(path, square().relabel(MISSED), None, 150)
    change = np.abs(drawn.astype(int) - bare).max(axis=2)
    assert np.median(change[change > 0]) < 0.15 * 255 < 0.5 * 255 < change.max()


@pytest.mark.parametrize("waits", [True, False])
def test_sent_to_the_panel_is_shown_only_under_that_photo(user, tmp_path, waits):
    study = study_of(tmp_path, mistaken_teeth())
    user.open(study)
    user.lookers = ["Ana"]
    user.press("6 Review")
    user.click_cell(user.step.matrix, 0, 2)
    user.click_cell(user.step.gallery, 0)
    if waits:
        user.press("Reference is wrong")
        assert "Sent to the panel's queue" in user.reads()
        user.press("Next")
    else:
        next_button = user.button("Next")
        user.button("Reference is wrong").click()
        next_button.click()
        user.qtbot.waitUntil(lambda: not user.dock.tasks.busy)
    assert "2 of 2" in user.reads()
    assert "Sent to the panel's queue" not in user.reads()
    assert list(tags(study).values()) == ["reference is wrong"]
