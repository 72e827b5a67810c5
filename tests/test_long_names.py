"""Examiners whose long names differ only in the middle can be told apart."""

from studies import make_study

from napari_dental.agreement.analysis import analyse
from napari_dental.core.estimate import Estimate
from napari_dental.report.agreement_figures import heat_map
from napari_dental.report.forest_chart import forest_chart
from napari_dental.study import Reading

NAMES = [f"Dr Maria-Alexandra Venkataraghavan {each} Subramaniam" for each in "ABCDE"]


def study_read_by_all(folder):
    study = make_study(folder, photos=2)
    for name in NAMES:
        for grade, photo in enumerate(study.cases()):
            reading = Reading(examiner=name, status="done", grade=grade)
            study.readings.save(photo.id, reading)
    return study


def names_down(figure):
    labels = figure.axes[0].get_yticklabels()
    return [" ".join(label.get_text().split()) for label in labels]


def test_the_progress_bars_have_room_for_whole_names(user, tmp_path):
    user.start_as_ours()
    user.open(study_read_by_all(tmp_path))
    bars = user.step.browser.progress.bars
    user.qtbot.waitUntil(lambda: all(bar.width() >= bar.full_width() for bar in bars))
    assert [bar.name for bar in bars] == NAMES


def test_the_heat_map_gives_whole_names(tmp_path):
    figure = heat_map(analyse(study_read_by_all(tmp_path)))
    assert names_down(figure) == [f"{n}. {name}" for n, name in enumerate(NAMES, 1)]


def test_the_chart_of_an_assisted_round_gives_whole_names():
    changes = [Estimate(value=0.1, low=0, high=0.2, n=9)] * len(NAMES)
    assert names_down(forest_chart(NAMES, {"Accuracy": changes}, "Change")) == NAMES
