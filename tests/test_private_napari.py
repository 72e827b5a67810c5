"""The private parts of napari on which the dock relies are still as it expects."""

import ast
from pathlib import Path

import numpy as np
from napari.layers import Labels
from napari.utils._proxies import PublicOnlyProxy
from qtpy.QtWidgets import QLabel

from napari_dental.widgets.common import private_napari


def test_the_viewer_is_found_behind_its_proxy(make_napari_viewer):
    viewer = make_napari_viewer()
    assert private_napari.unwrap_viewer(PublicOnlyProxy(viewer)) is viewer
    assert private_napari.unwrap_viewer(viewer) is viewer


def test_the_brush_has_a_backdrop_until_it_is_hidden(make_napari_viewer):
    viewer = make_napari_viewer()
    brush_circle = viewer.canvas.overlays["_brush_circle"]
    assert brush_circle.box
    private_napari.hide_brush_backdrop(viewer)
    assert not brush_circle.box


def test_a_polygon_in_progress_can_be_painted():
    layer = Labels(np.zeros((10, 10), np.uint8))
    polygon = private_napari.polygon_in_progress(layer)
    polygon.points = [(2, 2), (2, 7), (7, 7), (7, 2)]
    polygon.add_polygon_to_labels(layer)
    assert layer.data[4, 4] == 1
    assert not polygon.points


def test_the_opengl_widget_is_the_one_that_napari_draws_on(user):
    assert private_napari.opengl_widget(user.window) is user.canvas


def test_the_title_bar_shows_a_new_title(user):
    frame = user.dock.parent()
    private_napari.set_dock_title(frame, "Another title")
    shown = [label.text() for label in frame.findChildren(QLabel) if label.isVisible()]
    assert "Another title" in shown


def imported_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_other_file_imports_a_private_part_of_napari():
    widgets_folder = Path(private_napari.__file__).parents[1]
    for path in widgets_folder.rglob("*.py"):
        if path.name == "private_napari.py":
            continue
        for name in imported_names(path.read_text("utf-8")):
            assert not (name.startswith("napari.") and "._" in name), path
