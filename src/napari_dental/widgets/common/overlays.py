"""Outlines that are shown over the photo and cannot be edited.

Making one does the slow work, so make those of many examiners off the GUI thread.
"""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from napari.layers import Labels, Vectors
from napari.utils.colormaps import DirectLabelColormap
from qtpy.QtGui import QColor

from napari_dental.core.outline import Outline
from napari_dental.widgets.common.dock_layers import DockLayers
from napari_dental.widgets.common.label_edges import FILL_OPACITY

COLOURS_KEY = "colours"
"""In a Labels layer's metadata: each label's colour, by which its scale is known."""
MOST_EDGES = 100  # of one outline
TOLERANCES_PER_PHOTO = 1500  # along its longer side; an edge is simplified by one

Line = tuple[np.ndarray, str]
"""The (row, column) of each corner, shaped (corners, 2), and the line's colour."""


class Area:
    """A Labels layer with one outline, drawn as contours with a faint fill."""

    def __init__(
        self,
        name: str,
        outline: Outline,
        colours: str | Mapping[int, str],
        visible: bool = True,
    ) -> None:
        """`colours` is one colour, or one for each label."""
        self.name = name
        self.labels = outline.to_array()
        self.colours = colours
        self.visible = visible


class Lines:
    """A Vectors layer with thin lines."""

    def __init__(self, name: str, lines: Sequence[Line], visible: bool = True) -> None:
        self.name = name
        self.lines = lines
        self.visible = visible


class Contours(Lines):
    """The edges of outlines that may overlap, each given with its colour."""

    def __init__(
        self,
        name: str,
        outlines: Sequence[tuple[Outline | None, str]],
        visible: bool = True,
    ) -> None:
        lines = []
        for outline, colour in outlines:
            for path in edge_paths(outline):
                lines.append((path, colour))
        super().__init__(name, lines, visible)


Overlay = Area | Lines


def draw_overlay(overlay: Overlay, layers: DockLayers) -> None:
    """Put an overlay into the layer of its name, which is added if it is not there."""
    if isinstance(overlay, Area):
        _draw_area(overlay, layers)
    else:
        _draw_lines(overlay, layers)
    layers.get(overlay.name).editable = False


def empty_overlay(name: str, layers: DockLayers) -> None:
    """Take all that is drawn out of an overlay's layer, if the layer is there."""
    layer = layers.get(name)
    if isinstance(layer, Labels):
        layers.own(name).set_labels(np.zeros((1, 1), np.uint8))
    elif layer is not None:
        draw_overlay(Lines(name, []), layers)


def labels_layer(
    name: str, labels: np.ndarray, colours: str | Mapping[int, str]
) -> Labels:
    """A layer for the dock, which will draw it as contours with a faint fill."""
    return Labels(
        labels,
        name=name,
        colormap=label_colormap(colours),
        opacity=FILL_OPACITY,
        metadata={COLOURS_KEY: colours},
    )


def label_colormap(colours: str | Mapping[int, str]) -> DirectLabelColormap:
    """One colour for all labels, or one for each. Label 0 is always transparent."""
    # To napari, the key None stands for every label that has no colour of its own.
    colour_of_label: dict[int | None, str] = {None: "transparent"}
    if isinstance(colours, str):
        colour_of_label[None] = colours
    else:
        colour_of_label.update(colours.items())
    colour_of_label[0] = "transparent"
    return DirectLabelColormap(color_dict=colour_of_label)


def edge_paths(outline: Outline | None) -> list[np.ndarray]:
    """Closed (row, column) paths around the largest marked regions and their holes."""
    box = outline.box if outline else None
    if outline is None or box is None:
        return []
    labels = outline.to_array(box)
    edges, _ = cv2.findContours(labels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    largest_first = sorted(edges, key=cv2.contourArea, reverse=True)
    tolerance = max(outline.shape) / TOLERANCES_PER_PHOTO
    paths = []
    for edge in largest_first[:MOST_EDGES]:
        corners_xy = cv2.approxPolyDP(edge, tolerance, closed=True)[:, 0]
        corners = np.fliplr(corners_xy) + np.array([box.top, box.left])
        if len(corners) > 1:
            paths.append(np.vstack([corners, corners[0]]))
    return paths


def _draw_area(area: Area, layers: DockLayers) -> None:
    layer = layers.get(area.name)
    if layer is None:
        layer = labels_layer(area.name, area.labels, area.colours)
        layer.visible = area.visible
        layers.add(layer)
    elif layer.metadata[COLOURS_KEY] == area.colours:
        layers.own(area.name).set_labels(area.labels)
    else:
        layers.own(area.name).set_labels(area.labels, label_colormap(area.colours))
        layer.metadata[COLOURS_KEY] = area.colours


def _draw_lines(overlay: Lines, layers: DockLayers) -> None:
    vectors, colours = _as_vectors(overlay.lines)
    layer = layers.get(overlay.name)
    if layer is None:
        layer = Vectors(
            name=overlay.name,
            ndim=2,
            vector_style="line",
            opacity=1,
            edge_width=layers.line_width,
            visible=overlay.visible,
        )
        layers.add(layer)
    if len(vectors):
        layer.data = vectors
        layer.edge_color = colours
    elif len(layer.data):
        layer.data = vectors


def _as_vectors(lines: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
    """Each straight piece as napari's start and offset, and the RGBA of each."""
    vectors = [np.empty((0, 2, 2))]
    colours = [np.empty((0, 4))]
    for corners, colour in lines:
        offsets = np.diff(corners, axis=0)
        vectors.append(np.stack([corners[:-1], offsets], axis=1))
        colours.append(np.tile(QColor(colour).getRgbF(), (len(offsets), 1)))
    return np.concatenate(vectors), np.concatenate(colours)
