"""Outlines that are shown over the photo and cannot be edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from napari.layers import Labels, Shapes
from napari.utils.colormaps import DirectLabelColormap

from napari_dental.core.outline import Outline
from napari_dental.widgets.common.dock_layers import DockLayers

COLOURS_KEY = "colours"
"""In a Labels layer's metadata: each label's colour, by which its scale is known."""
MOST_EDGES = 100  # of one outline
LINE_WIDTHS_PER_PHOTO = 450  # along its longer side
TOLERANCES_PER_PHOTO = 1500  # likewise; an edge is simplified to within one of them


@dataclass(frozen=True)
class Area:
    """A Labels layer with one outline, drawn as contours with a faint fill."""

    name: str
    outline: Outline
    colours: str | Mapping[int, str]
    """One colour, or one for each label."""
    visible: bool = True


@dataclass(frozen=True)
class Contours:
    """A Shapes layer with the edges of some outlines, each given with its colour."""

    name: str
    outlines: Sequence[tuple[Outline | None, str]]
    visible: bool = True


Overlay = Area | Contours


def draw_overlay(overlay: Overlay, layers: DockLayers) -> None:
    """Put an overlay into the layer of its name, which is added if it is not there."""
    if isinstance(overlay, Area):
        _draw_area(overlay, layers)
    else:
        _draw_contours(overlay, layers)
    layers.get(overlay.name).editable = False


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


def _draw_area(area: Area, layers: DockLayers) -> None:
    labels = area.outline.to_array()
    colormap = label_colormap(area.colours)
    if layers.get(area.name) is None:
        layer = Labels(
            labels,
            name=area.name,
            colormap=colormap,
            opacity=1,
            visible=area.visible,
        )
        layers.add(layer)
    else:
        layers.own(area.name).set_labels(labels, colormap)
    layers.get(area.name).metadata[COLOURS_KEY] = area.colours


def _draw_contours(contours: Contours, layers: DockLayers) -> None:
    layer = layers.get(contours.name)
    if layer is None:
        layer = Shapes(name=contours.name, ndim=2, opacity=1, visible=contours.visible)
        layers.add(layer)
    layer.data = []
    for outline, colour in contours.outlines:
        if outline is None:
            continue
        paths = _edge_paths(outline)
        if paths:
            line_width = max(outline.shape) / LINE_WIDTHS_PER_PHOTO
            layer.add_paths(paths, edge_color=colour, edge_width=line_width)


def _edge_paths(outline: Outline) -> list[np.ndarray]:
    """Closed (row, column) paths around the largest marked regions and their holes."""
    box = outline.box
    if box is None:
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
