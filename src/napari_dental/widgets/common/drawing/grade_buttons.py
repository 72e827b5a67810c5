"""The buttons that choose the grade to paint with."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor, QIcon, QPainter, QPixmap
from qtpy.QtWidgets import QButtonGroup, QPushButton, QWidget

from napari_dental.core.scale import Grade, Scale
from napari_dental.widgets.common.keys import bind_keys

SWATCH_SIDE = 14  # pixels, with a white border of one


def grade_buttons(scale: Scale, parent: QWidget) -> QButtonGroup:
    """A button for each grade of a lesion, with its code as its id and its key.

    The sound grade has none, as it is never painted.
    """
    group = QButtonGroup(parent)
    for code, grade in enumerate(scale.grades[1:], start=1):
        group.addButton(_grade_button(code, grade, parent), code)
    group.button(1).setChecked(True)
    return group


def _grade_button(code: int, grade: Grade, parent: QWidget) -> QPushButton:
    if grade.name == str(code):
        caption = f"{code}  {grade.description}"
    else:
        caption = f"{code}  {grade.name.capitalize()}: {grade.description}"
    grade_button = QPushButton(_swatch(grade.colour), caption, parent, checkable=True)
    grade_button.setStyleSheet("text-align: left; padding: 2px 4px; min-width: 40px;")
    grade_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    bind_keys(grade_button, str(code), grade_button.click)
    return grade_button


def _swatch(colour: str) -> QIcon:
    """A square of a colour, which keeps it on a disabled button."""
    square = QPixmap(SWATCH_SIDE, SWATCH_SIDE)
    square.fill(QColor("white"))
    inner_side = SWATCH_SIDE - 2
    painter = QPainter(square)
    painter.fillRect(1, 1, inner_side, inner_side, QColor(colour))
    painter.end()
    swatch = QIcon(square)
    swatch.addPixmap(square, QIcon.Mode.Disabled)
    return swatch
