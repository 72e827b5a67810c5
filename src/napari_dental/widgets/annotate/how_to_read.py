"""The pages that explain a study's grades: before signing in, and over a photo."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from napari_dental.core.scale import Scale
from napari_dental.core.study_kind import SMILE
from napari_dental.study import Study
from napari_dental.widgets.annotate.reading_keys import reading_keys
from napari_dental.widgets.annotate.typed_code import first_digit_question
from napari_dental.widgets.common.choice_keys import choice_keys
from napari_dental.widgets.common.controls import (
    centred,
    heading,
    row,
    stack,
    text_label,
    title_label,
)
from napari_dental.widgets.common.drawing.grade_buttons import example_picture, swatch
from napari_dental.widgets.common.key_sheet import key_cap, key_columns

HOW_TO_START = "To begin, choose your name and press Start reading."
LARGE_TEXT = "font-size: 14px;"
PAGE_WIDTH = 980  # pixels, at most
SWATCH_SIDE = 16  # pixels
EXAMPLE_SIDE = 200  # pixels


class HowToRead(QScrollArea):
    """What the wide area shows before anybody has signed in."""

    def __init__(self, study: Study) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self._study = study
        self._shown_rules: object = None

    def refresh(self) -> None:
        """Follow the study's rules, which may have changed."""
        study = self._study
        rules = (study.protocol, study.scale)
        if rules == self._shown_rules:
            return
        self._shown_rules = rules
        scale = study.scale
        sentences = [_how_to_answer(scale), _about_two_digits(scale), HOW_TO_START]
        page = _page(
            title_label("How to read a photo"),
            text_label(" ".join(filter(None, sentences)), LARGE_TEXT),
            heading("The grades"),
            *_grades_explained(study),
            key_columns(reading_keys(study)),
        )
        self.setWidget(page)


class ExamplesPage(QScrollArea):
    """The grades with their pictures, to lay over the photo."""

    def __init__(self, study: Study) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        title = title_label("Examples of each grade (I goes back)")
        self.setWidget(_page(title, *_grades_explained(study)))


def has_examples(study: Study) -> bool:
    return any(grade.examples for grade in study.scale.grades)


def _how_to_answer(scale: Scale) -> str:
    healthy = f"For {scale.label(0)}, press {choice_keys(scale.names)[0]}."
    if first_digit_question(scale):
        digit = scale.names[0]
        healthy = f"For {scale.label(0)}, type {digit} and Enter, or just {digit * 2}."
    deciding = "worst" if scale.ordered else "last listed"
    painted = f"The {deciding} grade that you paint with is the tooth's."
    if scale.outlines == "required":
        return (
            f"{healthy} For any other grade, press its key, paint over the "
            f"{scale.finding}, and press Enter. {painted}"
        )
    if scale.outlines == "optional":
        return (
            f"{healthy} For any other grade, press its key and then Enter. Before "
            f"Enter you may paint over each {scale.finding}. {painted}"
        )
    if scale.questions:
        return (
            f"{healthy} For any other grade, press its key, answer the questions, and "
            "press Enter."
        )
    return "Press the key of the photo's grade, and the next photo appears."


def _about_two_digits(scale: Scale) -> str:
    first_digit = first_digit_question(scale)
    if not first_digit:
        return ""
    return (
        f"You may also type a two-digit code: first the {first_digit.name}, then the "
        "grade."
    )


def _page(*widgets: QWidget) -> QWidget:
    page = QWidget()
    layout = stack(page, *widgets)
    layout.setContentsMargins(12, 0, 12, 0)
    layout.addStretch()
    return centred(page, PAGE_WIDTH)


def _grades_explained(study: Study) -> list[QWidget]:
    instructions = study.scale.instructions
    table = _grade_table(study)
    return [text_label(instructions), table] if instructions else [table]


def _grade_table(study: Study) -> QWidget:
    table = QWidget()
    grid = QGridLayout(table)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(2)
    grid.setColumnStretch(3, 1)
    keys = choice_keys(study.scale.names)
    for position, grade in enumerate(study.scale.grades):
        description = grade.description
        if study.kind is SMILE and position > 0:
            description = study.protocol.gummy
        name = text_label(study.scale.label(position), "font-weight: bold;")
        name.setWordWrap(False)
        name.setMinimumWidth(0)
        pictures = [
            QLabel(pixmap=example_picture(path, EXAMPLE_SIDE))
            for path in study.example_pictures(position)
        ]
        middle = Qt.AlignmentFlag.AlignVCenter
        grid.addWidget(key_cap(keys[position]), position, 0, middle)
        grid.addWidget(QLabel(pixmap=swatch(grade.colour, SWATCH_SIDE)), position, 1)
        grid.addWidget(name, position, 2)
        grid.addWidget(text_label(description), position, 3)
        grid.addWidget(row(*pictures), position, 4, Qt.AlignmentFlag.AlignLeft)
    return table
