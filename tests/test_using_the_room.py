"""Pages use a wide window's room, and what matters comes into view in a small one."""

from qtpy.QtCore import QPoint, Qt
from qtpy.QtWidgets import QLabel, QPushButton, QScrollArea
from studies import make_study, write_photo
from test_thumbnail_grid import filled_grid, grey

from napari_dental.core.result_table import ResultTable
from napari_dental.report.drawn import Heading, draw_page
from napari_dental.study.erasure.erasing import erase
from napari_dental.study.erasure.planning import plan_erasure
from napari_dental.widgets.common.results_view import ResultsView
from napari_dental.widgets.common.statistics_table import StatisticsTable


def page_of(qtbot, parts, width):
    view = ResultsView()
    qtbot.addWidget(view)
    view.resize(width, 400)
    view.show()
    list(view.present(draw_page(parts)))
    qtbot.wait(50)
    return view


def table(title, rows=2, words="a cell of a table"):
    return ResultTable(title, ["One", "Two"], [[words, words]] * rows)


def test_two_tables_share_a_line_only_while_both_fit(qtbot):
    view = page_of(qtbot, [table("First"), table("Second")], width=1000)

    def tops():
        tables = view.findChildren(StatisticsTable)
        return {each.mapTo(view, QPoint()).y() for each in tables}

    assert len(tops()) == 1
    view.resize(380, 400)
    qtbot.waitUntil(lambda: len(tops()) == 2)


def test_a_wide_page_has_three_tables_on_a_line(qtbot):
    view = page_of(qtbot, [table(title) for title in "ABC"], width=1200)
    tables = view.findChildren(StatisticsTable)
    assert len({each.mapTo(view, QPoint()).y() for each in tables}) == 1
    assert not any(each.horizontalScrollBar().isVisible() for each in tables)


def test_a_signed_difference_goes_above_its_interval_in_a_narrow_table(qtbot):
    view = page_of(qtbot, [table("A", words="+7.7 (+2.4 to +19.1)")], width=330)
    cell = view.findChild(StatisticsTable).item(0, 1)
    assert cell.text() == "+7.7\n(+2.4 to +19.1)"


def test_a_laptop_has_room_for_all_of_a_reading_and_the_grades_page(user, tmp_path):
    user.start_as_ours()
    user.open(make_study(tmp_path, photos=2), "2 Annotate")

    def scrolls():
        user.qtbot.wait(100)
        areas = user.sees(QScrollArea)
        return any(area.verticalScrollBar().maximum() for area in areas)

    assert not scrolls()
    form = user.sign_in("Dr Maria-Alexandra Venkataraghavan Subramaniam")
    user.key("0")
    user.key("0")
    assert "Photo 1 is saved" in user.reads()
    assert not scrolls()
    assert not form.photos.isVisible()
    user.key("L")
    user.qtbot.waitUntil(lambda: not form.photos.view.visibleRegion().isEmpty())
    assert not form.ruler.length.isVisible()
    user.key("M")
    assert form.ruler.length.isVisible()


def test_a_long_table_is_folded_and_names_each_group_once(qtbot):
    rows = [[name, "Ben", str(n)] for name in ("Ana", "Cem") for n in range(15)]
    pairs = ResultTable("Pairs", ["Examiner", "Against", "Photos"], rows)
    view = page_of(qtbot, [pairs], width=600)
    cells = view.findChild(StatisticsTable)
    assert cells.rowCount() < len(rows)

    unfolder = view.findChild(QPushButton)
    assert unfolder.text() == "Show all 30 rows"
    unfolder.click()

    written = [[cells.item(r, c).text() for c in range(3)] for r in range(14, 17)]
    assert written == [["", "", "14"], ["Cem", "Ben", "0"], ["", "", "1"]]
    assert cells.visualItemRect(cells.item(29, 0)).bottom() < cells.viewport().height()
    assert not unfolder.isVisible()


def test_long_names_wrap_until_their_table_fits(qtbot):
    name = "Bartholomew Featherstonehaugh-Nakamura"
    view = page_of(qtbot, [table("Pairs", words=name)], width=370)
    assert not view.findChild(StatisticsTable).horizontalScrollBar().isVisible()


def test_a_tab_leads_to_its_heading_and_follows_the_scrolling(qtbot):
    parts = [table("A", 30), Heading("Later"), table("B", 30)]
    view = page_of(qtbot, parts, width=600)
    heading = next(each for each in view.findChildren(QLabel) if each.text() == "Later")
    assert heading.visibleRegion().isEmpty()
    middle = view.tabs.tabRect(1).center()
    qtbot.mouseClick(view.tabs, Qt.MouseButton.LeftButton, pos=middle)
    assert not heading.visibleRegion().isEmpty()
    view.verticalScrollBar().setValue(0)
    assert view.tabs.currentIndex() == 0


def test_a_few_thumbnails_grow_as_far_as_all_stay_in_view(qtbot):
    usual = filled_grid(qtbot, grey, 100).tile_size().width()
    for count in (1, 2, 3, 6):
        grid = filled_grid(qtbot, grey, count)
        assert grid.tile_size().width() > usual
        assert grid.verticalScrollBar().maximum() == 0


def test_the_last_change_may_be_an_erasure_and_a_section_opens_in_view(user, tmp_path):
    study = make_study(tmp_path)
    study.photos.add(write_photo(tmp_path / "theirs.png", 9), patient="P1")
    erase(study, plan_erasure(study, "P1").marker)
    user.open(study)
    assert "Erased one patient, with 1 photo. That cannot be undone." in user.reads()
    user.press("Add photos, import")
    user.press("Rules")
    submit = user.button("Change the rules")
    user.qtbot.waitUntil(lambda: not submit.visibleRegion().isEmpty())
