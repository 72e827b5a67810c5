"""Tooth charts: the two arches of each patient, as the dentist faces them."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch, Rectangle

from napari_dental.core.fdi_order import (
    SLOTS,
    TEETH_PER_SIDE,
    is_primary,
    is_upper,
    number_in,
    slot_of,
)
from napari_dental.core.scale import Scale
from napari_dental.patients.mouths import Mouth
from napari_dental.patients.verdicts import ToothVerdict, Verdicts
from napari_dental.report.charts import GREY, PAGE_WIDTH, styled_subplots

CHARTS_PER_ROW = 2
CELL = 0.84  # of the distance between two teeth
MIDLINE_GAP = 0.4  # likewise
LONGEST_CODE = 2  # characters; a longer grade is shown by its colour alone
PRESENT_COLOUR = "#e69f00"
DISPUTED_COLOUR = "#dfe1e5"
NUMBER_COLOUR = "#444444"
GAP_BETWEEN_CHARTS = 1.2  # teeth; more than the midline's, or two would seem one
LEGEND_COLUMNS = 5
LEGEND_LINE = 0.22  # inches


def tooth_charts(
    mouths: Mapping[str, Mouth], verdicts: Verdicts, scale: Scale
) -> Figure:
    """A chart for each of `mouths`, which are by title."""
    columns = min(len(mouths), CHARTS_PER_ROW)
    rows = math.ceil(len(mouths) / columns)
    key = _key(scale, verdicts)
    key_height = LEGEND_LINE * math.ceil(len(key) / LEGEND_COLUMNS)
    chart_height = 0.3 + 1.5 / columns
    figure, subplots = styled_subplots(
        PAGE_WIDTH, rows * chart_height + key_height + 0.1, rows=rows, columns=columns
    )
    for axes in subplots:
        axes.set_axis_off()
    for axes, (title, mouth) in zip(subplots, mouths.items(), strict=False):
        axes.set_title(title, loc="left", fontsize=9, parse_math=False)
        _draw_chart(axes, mouth, verdicts, scale, text_size=11 - 2.5 * columns)
    legend = figure.legend(
        handles=key,
        loc="outside lower center",
        ncols=LEGEND_COLUMNS,
        fontsize=7.5,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def _draw_chart(
    axes: Axes, mouth: Mouth, verdicts: Verdicts, scale: Scale, text_size: float
) -> None:
    # Where both are there, a permanent tooth comes later and so takes the place.
    numbered = {tooth.number: tooth for tooth in mouth.teeth if tooth.number}
    by_place = {
        (is_upper(number), slot_of(number)): (number, numbered[number])
        for number in sorted(numbered, reverse=True)
    }
    centred: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": text_size}
    for upper in (True, False):
        y = 0.5 if upper else -0.5
        for slot in SLOTS:
            x = slot + MIDLINE_GAP * (slot >= TEETH_PER_SIDE)
            absent = (number_in(slot, upper=upper), None)
            number, tooth = by_place.get((upper, slot), absent)
            axes.text(x, 2.6 * y, str(number), color=NUMBER_COLOUR, **centred)
            shape = _cell(x, y, primary=is_primary(number))
            axes.add_artist(shape)
            said = verdicts.on(tooth) if tooth else []
            if not tooth or not said:
                shape.set(fill=False, edgecolor=GREY, linestyle=":", linewidth=0.6)
                continue
            colour, code = _look_of(said, scale)
            shape.set(facecolor=colour, edgecolor=GREY, linewidth=0.4)
            if verdicts.is_filled(tooth):
                shape.set(edgecolor="black", linewidth=1.8)
            ink = "black" if _is_light(colour) else "white"
            axes.text(x, y, code, color=ink, weight="bold", parse_math=False, **centred)
    axes.set(
        xlim=(-0.6, len(SLOTS) + GAP_BETWEEN_CHARTS), ylim=(-1.6, 1.6), aspect="equal"
    )


def _cell(x: float, y: float, *, primary: bool) -> Patch:
    if primary:
        return Circle((x, y), CELL / 2)
    return Rectangle((x - CELL / 2, y - CELL / 2), CELL, CELL)


def _look_of(said: list[ToothVerdict], scale: Scale) -> tuple[str, str]:
    """The colour and code of the worst that any photo of a tooth is sure to show."""
    worst = max(said, key=lambda verdict: (min(verdict.grades), max(verdict.grades)))
    lowest = min(worst.grades)
    if len(worst.grades) > 1:
        return (PRESENT_COLOUR, "+") if lowest else (DISPUTED_COLOUR, "?")
    grade = scale.grades[lowest]
    return grade.colour, grade.name if len(grade.name) <= LONGEST_CODE else ""


def _is_light(colour: str) -> bool:
    red, green, blue = to_rgb(colour)
    return 0.3 * red + 0.59 * green + 0.11 * blue > 0.5


def _key(scale: Scale, verdicts: Verdicts) -> list[Patch]:
    key = [
        Patch(facecolor=grade.colour, label=scale.label(code))
        for code, grade in enumerate(scale.grades)
    ]
    lowest_of_inexact = {
        min(verdict.grades)
        for verdict in verdicts.by_photo.values()
        if len(verdict.grades) > 1
    }
    if any(lowest_of_inexact):
        key.append(Patch(facecolor=PRESENT_COLOUR, label="+ no exact grade"))
    if 0 in lowest_of_inexact:
        key.append(Patch(facecolor=DISPUTED_COLOUR, label="? not agreed"))
    if verdicts.tells_fillings:
        key.append(Patch(fill=False, edgecolor="black", linewidth=1.8, label="filled"))
    key.append(Patch(fill=False, edgecolor=GREY, linestyle=":", label="not seen"))
    return key
