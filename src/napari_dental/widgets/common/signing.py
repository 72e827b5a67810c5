"""Asking who makes a correction and why, under a preview of what it will do."""

from collections.abc import Callable

from qtpy.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from napari_dental.errors import UserError
from napari_dental.study.history import Signature
from napari_dental.widgets.common.controls import (
    ERROR_STYLE,
    button,
    heading,
    is_accepted,
    row,
    set_text_or_hide,
    stack,
    text_label,
)
from napari_dental.widgets.common.workspace import Workspace, local_settings

AUTHOR_SETTING = "author"
DIALOG_WIDTH = 500  # pixels
MARGIN = 14  # pixels


def remembered_author() -> str:
    """Who last signed a correction on this computer."""
    return local_settings().value(AUTHOR_SETTING, "", str)


def ask_signature(
    parent: QWidget,
    workspace: Workspace,
    question: str,
    explanation: str,
    action: str,
    *,
    content: QWidget | None = None,
    needs_reason: bool = False,
    check: Callable[[], object] = lambda: None,
) -> Signature | None:
    """Confirm a correction, and get its signature. It is None after Cancel.

    `action` is the button's caption, and `content` any fields or table to show.
    The dialog stays open while `check` raises a `UserError` about that content.
    """
    dialog = SignatureDialog(
        parent,
        question,
        explanation,
        action,
        content,
        needs_reason=needs_reason,
        check=check,
    )
    author = remembered_author() or workspace.examiner
    dialog.who.setText(workspace.study.readings.identities.of(author).name)
    if dialog.who.text() and content is None:
        dialog.why.setFocus()
    if not is_accepted(dialog):
        return None
    local_settings().setValue(AUTHOR_SETTING, dialog.signature.who)
    workspace.study.history.author = dialog.signature.who
    return dialog.signature


class SignatureDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        question: str,
        explanation: str,
        action: str,
        content: QWidget | None,
        *,
        needs_reason: bool,
        check: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(parent)
        content_width = content.minimumWidth() if content else 0
        self.setMinimumWidth(max(DIALOG_WIDTH, content_width + 2 * MARGIN))
        self.signature = Signature()
        self._needs_reason = needs_reason
        self._check = check
        self.who = QLineEdit()
        self.why = QLineEdit(placeholderText="Kept in the study's history")
        fields = QWidget()
        form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Why" if needs_reason else "Why (optional)", self.why)
        form.addRow("Your name", self.who)
        self._error = text_label(style=ERROR_STYLE)
        go_on = button(action, self._answer, primary=True)
        cancel = button("Cancel", self.reject)
        cancel.setAutoDefault(False)
        parts = [heading(question), text_label(explanation)]
        if content is not None:
            parts.append(content)
        stack(self, *parts, fields, self._error, row(cancel, go_on))
        self._error.hide()
        # Enter agrees only once something is typed, as a bare one may be a slip.
        go_on.setAutoDefault(False)
        for field in content.findChildren(QLineEdit) if content else []:
            field.textEdited.connect(lambda _: go_on.setDefault(True))
        self.why.textChanged.connect(lambda text: go_on.setDefault(bool(text)))

    def _answer(self) -> None:
        try:
            self._check()
        except UserError as error:
            set_text_or_hide(self._error, str(error))
            return
        who = self.who.text().strip()
        why = self.why.text().strip()
        if self._needs_reason and not why:
            set_text_or_hide(self._error, "Say why, in a few words.")
        elif not who:
            set_text_or_hide(self._error, "Type your name, for the study's history.")
        else:
            self.signature = Signature(who=who, why=why)
            self.accept()
