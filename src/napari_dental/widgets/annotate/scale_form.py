"""What reading on any scale has, with or without outlines."""

from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QWidget

from napari_dental.core.marking import Marking
from napari_dental.study.readings.verdicts import (
    HEALTHY,
    CodeGiven,
    GradeGiven,
    Verdict,
)
from napari_dental.widgets.annotate.code_keys import CodeKeys
from napari_dental.widgets.annotate.questions import QuestionButtons, codes_button
from napari_dental.widgets.annotate.reading_form import ReadingForm
from napari_dental.widgets.annotate.typed_code import first_digit_question
from napari_dental.widgets.common.controls import quiet_label, row
from napari_dental.widgets.common.drawing.grade_buttons import GradeButton
from napari_dental.widgets.common.keys import button_with_key


class ScaleForm(ReadingForm):
    """The instructions, the healthy grade, the questions and the verdicts."""

    _code_keys: CodeKeys | None = None
    """Only a scale with two-digit codes has them."""

    # What a subclass gives.

    def _press_grade(self, grade: int | None) -> None:
        """Show a grade as chosen or, with None, none."""
        raise NotImplementedError

    def _has_paint(self) -> bool:
        return False

    # What a subclass may use.

    @property
    def _buttons_have_keys(self) -> bool:
        """False where a digit may be the first of two."""
        return first_digit_question(self.study.scale) is None

    def _instructions(self) -> list[QWidget]:
        """In an assisted round, which follows a blind one, the draft goes there."""
        instructions = self.study.scale.instructions
        plan = self.worklist.plan
        if not instructions or (plan and plan.kind == "assisted"):
            return []
        return [quiet_label(instructions)]

    def _healthy_button(self) -> GradeButton:
        healthy = GradeButton(
            self.study, HEALTHY.grade, own_key=self._buttons_have_keys
        )
        healthy.setToolTip("A click gives this grade at once. On to the next photo.")
        healthy.clicked.connect(lambda: self._decide(HEALTHY))
        return healthy

    def _closing_controls(self) -> list[QWidget]:
        """The questions and the verdicts."""
        scale = self.study.scale
        self.questions = QuestionButtons(scale, lambda: self._is_at_rest)
        self.questions.changed.connect(self.autosave.note_change)
        first_digit = first_digit_question(scale)
        if first_digit:
            self._code_keys = CodeKeys(
                scale,
                first_digit,
                self.questions,
                self._choose_typed_grade,
                lambda: self._is_at_rest,
            )
            self._code_keys.typed.connect(self._show_typed_code)
        verdicts = [
            button_with_key(
                "Cannot assess",
                "X",
                partial(self._decide, "cannot assess"),
                tip="The photo is too poor to grade. On to the next photo.",
            ),
            button_with_key(
                "Done",
                "Enter Return",
                self._handle_enter,
                tip="This is your answer. On to the next photo.",
                primary=True,
            ),
        ]
        if scale.special_codes:
            verdicts.insert(0, codes_button(scale, self._give_code))
        questions = [self.questions] if scale.questions else []
        return [*questions, row(*verdicts)]

    # Typing a two-digit code.

    def _choose_typed_grade(self, grade: int | None) -> None:
        self._press_grade(grade)
        self._choose_grade(grade)

    def _choose_grade(self, grade: int | None) -> None:
        if self._code_keys:
            self._code_keys.keep_first_digit()
        super()._choose_grade(grade)

    def _take_draft(self, take: Callable[[Marking], object]) -> None:
        if self._code_keys:
            self._code_keys.keep_first_digit()
        super()._take_draft(take)

    def _forget_choice(self) -> None:
        super()._forget_choice()
        if self._code_keys:
            self._code_keys.start_photo()

    def _typed_digits(self) -> str:
        return self._code_keys.code.digits if self._code_keys else ""

    def _show_typed_code(self) -> None:
        assert self._code_keys
        code = self._code_keys.code
        self._show_status()
        self._withdraw_outdated_message()
        if code.digits == 2 * self.study.scale.names[HEALTHY.grade]:
            self._decide(HEALTHY)
        elif code.explanation():
            self._message_until_change = code.explanation()
            self.tasks.show_message(self._message_until_change)

    def _confirm_verdict(self, verdict: Verdict) -> bool:
        gives_a_grade = verdict == "done" or isinstance(verdict, GradeGiven)
        if verdict == "moving on":
            gives_a_grade = self._has_paint()
        if self._code_keys is None or not gives_a_grade:
            return True
        warning = self._code_keys.warning_before_finishing()
        if warning:
            self._message_until_change = warning
            self.tasks.show_error(warning)
            return False
        self._code_keys.keep_first_digit()
        return True

    # The verdicts.

    def _give_code(self, code: str) -> None:
        self._decide(CodeGiven(code))

    def _handle_enter(self) -> None:
        """End the typing, or else a half-drawn outline, or else the reading."""
        if self._is_typing():
            self.focusWidget().clearFocus()
        elif self._finish_drawing():
            return
        elif self._chosen_grade is None:
            self._decide("done")
        else:
            self._decide(GradeGiven(self._chosen_grade))

    def _is_typing(self) -> bool:
        return bool(self.note.hasFocus())
