"""What the wide area shows before anybody has signed in: the grades and the keys."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from napari_dental.study import Study
from napari_dental.widgets.annotate.reading_keys import reading_keys
from napari_dental.widgets.common.controls import (
    centred,
    heading,
    stack,
    text_label,
    title_label,
)
from napari_dental.widgets.common.drawing.grade_buttons import swatch
from napari_dental.widgets.common.grade_words import grade_in_words
from napari_dental.widgets.common.key_sheet import key_cap, key_columns

HOW_TO_OUTLINE = (
    "If the tooth is sound, press 0. If not, press the number of the lesion's grade, "
    "paint over the lesion, and press Enter. The worst lesion gives the tooth its "
    "grade."
)
HOW_TO_LABEL = "Press 0 if the smile is normal, or 1 if it is gummy."
HOW_TO_START = "To begin, choose your name and press Start reading."
PAGE_WIDTH = 980  # pixels, at most
SWATCH_SIDE = 16  # pixels


class HowToRead(QScrollArea):
    def __init__(self, study: Study) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self._study = study
        self._shown_protocol: object = None

    def refresh(self) -> None:
        """Follow the study's rules, which may have changed."""
        study = self._study
        if study.protocol == self._shown_protocol:
            return
        self._shown_protocol = study.protocol
        how = HOW_TO_OUTLINE if study.kind.has_outlines else HOW_TO_LABEL
        page = QWidget()
        layout = stack(
            page,
            title_label("How to read a photo"),
            text_label(f"{how} {HOW_TO_START}", "font-size: 14px;"),
            heading("The grades"),
            _grade_table(study),
            key_columns(reading_keys(study)),
        )
        layout.setContentsMargins(12, 0, 12, 0)
        layout.addStretch()
        self.setWidget(centred(page, PAGE_WIDTH))


def _grade_table(study: Study) -> QWidget:
    table = QWidget()
    grid = QGridLayout(table)
    grid.setContentsMargins(0, 0, 0, 6)
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(3)
    grid.setColumnStretch(3, 1)
    for code, grade in enumerate(study.scale.grades):
        description = grade.description
        if grade.name == "gummy":
            description = study.protocol.gummy
        colour = QLabel(pixmap=swatch(grade.colour, SWATCH_SIDE))
        name = QLabel(grade_in_words(study.scale, code))
        name.setStyleSheet("font-weight: bold;")
        grid.addWidget(key_cap(str(code)), code, 0, Qt.AlignmentFlag.AlignVCenter)
        grid.addWidget(colour, code, 1)
        grid.addWidget(name, code, 2)
        grid.addWidget(text_label(description), code, 3)
    return table
