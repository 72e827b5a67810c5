"""The buttons that choose the grade to paint with."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor, QIcon, QPainter, QPixmap
from qtpy.QtWidgets import QButtonGroup, QPushButton, QWidget

from napari_dental.core.scale import Grade, Scale
from napari_dental.widgets.common.keys import bind_keys

SWATCH_SIDE = 14  # pixels
SWATCH_BORDER = "#b8bcc2"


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
    grade_button = QPushButton(_icon(grade.colour), caption, parent, checkable=True)
    grade_button.setStyleSheet("text-align: left; padding: 2px 4px; min-width: 40px;")
    grade_button.setToolTip(f"Outline with this grade ({code}). {grade.description}.")
    grade_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    bind_keys(grade_button, str(code), grade_button.click)
    return grade_button


def swatch(colour: str, side: int) -> QPixmap:
    """A square of a colour, with a border that shows on any background."""
    square = QPixmap(side, side)
    square.fill(QColor(colour))
    painter = QPainter(square)
    painter.setPen(QColor(SWATCH_BORDER))
    painter.drawRect(0, 0, side - 1, side - 1)
    painter.end()
    return square


def _icon(colour: str) -> QIcon:
    """A swatch that keeps its colour on a disabled button."""
    square = swatch(colour, SWATCH_SIDE)
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Disabled)
    return icon
