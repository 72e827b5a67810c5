"""The grid of thumbnails that Study and Review share."""

import threading

import numpy as np
from qtpy.QtCore import Qt

from napari_dental.errors import UserError
from napari_dental.widgets.common.thumbnail_grid import Mark, Thumbnail, ThumbnailGrid


def filled_grid(qtbot, load, count, **options):
    grid = ThumbnailGrid(**options)
    qtbot.addWidget(grid)
    grid.resize(640, 400)
    marks = (Mark("2 of 4"), Mark("left out", "#a8321e"))
    grid.present([Thumbnail(str(n), f"photo {n}", marks) for n in range(count)], load)
    grid.show()
    qtbot.waitUntil(lambda: not grid.busy)
    return grid


def grey(key, side):
    return np.full((300, 400, 3), 128, np.uint8)


def click(qtbot, grid, row, modifier=Qt.KeyboardModifier.NoModifier):
    middle = grid.visualRect(grid.model().index(row)).center()
    qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, modifier, middle)


def test_only_photos_in_view_are_loaded_and_not_on_the_gui_thread(qtbot):
    loaded = {}

    def load(key, side):
        loaded[key] = threading.current_thread()
        return grey(key, side)

    grid = filled_grid(qtbot, load, 6000)
    at_the_top = grid.keys_in_view()
    assert 0 < len(at_the_top) <= 16
    grid.select("5999")
    qtbot.waitUntil(lambda: not grid.busy)
    assert "5999" in loaded
    assert set(loaded) == {*at_the_top, *grid.keys_in_view()}
    assert threading.main_thread() not in loaded.values()


def test_several_can_be_selected_and_stay_so_when_their_captions_change(qtbot):
    grid = filled_grid(qtbot, grey, 8, multiple=True)
    click(qtbot, grid, 3)
    click(qtbot, grid, 1, Qt.KeyboardModifier.ControlModifier)
    grid.present([Thumbnail(str(n), "renamed") for n in range(8)], grey)
    assert grid.selected_keys() == ["1", "3"]
    grid.present([Thumbnail(str(n)) for n in range(1, 8)], grey)
    assert grid.selected_keys() == []


def test_confidential_words_are_shown_only_beside_their_picture(qtbot):
    def load(key, side):
        if key == "1":
            raise UserError("The drive has gone.")
        return grey(key, side)

    grid = filled_grid(qtbot, load, 100, confidential=True)
    assert grid.words_shown(0).caption == "photo 0"
    assert grid.words_shown(1) == Thumbnail("1", tip="The drive has gone.")
    assert grid.words_shown(99) == Thumbnail("99")
