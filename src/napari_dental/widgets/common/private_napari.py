"""Every use of napari's private parts, each with the reason for it.

Any release of napari may change these, so tests/test_private_napari.py tries each.
"""

from typing import Any

from napari import Viewer
from napari.layers import Labels
from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QDockWidget,
    QLabel,
    QMainWindow,
    QOpenGLWidget,
    QPushButton,
    QWidget,
)


def unwrap_viewer(viewer: Viewer) -> Viewer:
    """The viewer itself, even if napari has handed over its proxy for plugins.

    The proxy is slow, and wraps a layer anew each time, so that no layer can be
    recognised by its identity.
    """
    return getattr(viewer, "__wrapped__", viewer)


def hide_brush_backdrop(viewer: Viewer) -> None:
    """Stop napari from drawing a box behind the brush's circle.

    napari leaves the box behind, where it looks like a spot on the tooth, and has
    no public name for that overlay.
    """
    viewer.canvas.overlays["_brush_circle"].box = False


def polygon_in_progress(layer: Labels) -> Any:
    """The overlay whose `points` are the corners clicked so far with the polygon tool.

    napari has no public way to close or drop a half-drawn polygon.
    """
    return layer._overlays["polygon"]


def opengl_widget(window: QMainWindow) -> QOpenGLWidget:
    """The widget on which napari draws its layers.

    The dock needs it to see the mouse before napari does, and napari offers it
    only through its private Qt viewer.
    """
    return window.centralWidget().findChild(QOpenGLWidget)


def napari_controls(viewer: Viewer) -> list[QWidget]:
    """The layer controls, the layer list with the viewer's buttons, and both bars.

    napari's public `dock_widgets` lists only those of plugins.
    """
    window = viewer.window._qt_window
    qt_viewer = viewer.window._qt_viewer
    return [
        qt_viewer.dockLayerControls,
        qt_viewer.dockLayerList,
        window.menuBar(),
        window.statusBar(),
    ]


def give_layer_list_its_room(viewer: Viewer) -> None:
    """Shrink the layer controls, as napari does only for a window that it shows."""
    qt_viewer = viewer.window._qt_viewer
    window = viewer.window._qt_window
    window.resizeDocks(
        [qt_viewer.dockLayerControls, qt_viewer.dockLayerList],
        [qt_viewer.dockLayerControls.minimumHeight(), window.height()],
        Qt.Orientation.Vertical,
    )


def silence_key_hints(viewer: Viewer) -> None:
    """Stop the status bar from naming napari's keys, such as 1 for the eraser.

    A layer rewrites its public `help` whenever its tool changes.
    """
    viewer.events.help.disconnect(viewer.window._help_changed)
    viewer.window._status_bar.setHelpText("")


def pin_dock(frame: QDockWidget) -> None:
    """Take away the means to close, hide or move a dock widget.

    napari's own title bar has buttons for them, whatever Qt's features say.
    """
    frame.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
    for title_button in frame.titleBarWidget().findChildren(QPushButton):
        title_button.hide()


def hide_welcome_screen(viewer: Viewer) -> None:
    """Take napari's splash off an empty canvas. No public call does, once it is up."""
    viewer.window._qt_viewer.show_welcome_screen = False


def never_save_window_settings(viewer: Viewer) -> None:
    """Keep this window's size and layout out of the user's own napari.

    napari saves them on closing. Its public switches for that are saved settings too.
    """
    viewer.window._qt_window._save_current_window_settings = lambda: None


def labels_visual(viewer: Viewer, layer: Labels) -> tuple[Any, Any, Any]:
    """The vispy visual that draws a layer flat, its texture and its corners in that.

    napari draws a fill or a contour but never both, and has no public way to add to
    a layer's shader.
    """
    layer_visual = viewer.window._qt_viewer.layer_to_visual[layer]
    visual = layer_visual._layer_node.get_node(2)
    if not visual._subdiv_texcoord.nbytes:  # they are unknown until the first frame
        visual._build_vertex_data()
    return visual, visual._texture, visual._subdiv_texcoord


def paint_mask(
    layer: Labels, slices: tuple[slice, slice], mask: Any, label: int
) -> None:
    """Paint a boolean mask, which covers `slices` of the layer, as one undo step.

    The public `data_setitem` takes a list of pixels, which is slow for a whole tooth.
    """
    layer._paint_region_with_mask(slices, mask, label, dims_to_paint=[0, 1])


def postpone_tool_drawings(layer: Labels) -> None:
    """Keep napari from building the drawings of two tools when a layer is added.

    They take half of the time. The polygon's is built once it is made visible; the
    other is for a right click, which the dock blocks.
    """
    layer._overlays["polygon"].visible = False
    layer._overlays["brush_stroke"].visible = False


def set_dock_title(frame: QDockWidget, title: str) -> None:
    """Change the words above a dock widget.

    napari draws a title bar of its own, which ignores Qt's window title.
    """
    title_bar = frame.titleBarWidget()
    if title_bar is not None:  # a floating dock has none
        label = title_bar.findChild(QLabel)
        label.setTextFormat(Qt.TextFormat.PlainText)
        label.setText(title)
