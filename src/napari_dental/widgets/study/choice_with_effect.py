"""A choice in a dialog, above the words on what that choice will do."""

from collections.abc import Callable, Sequence

from qtpy.QtCore import QEvent
from qtpy.QtWidgets import QWidget

from napari_dental.errors import UserError
from napari_dental.widgets.common.controls import stack, text_label
from napari_dental.widgets.common.name_list import NameList


class ChoiceWithEffect(QWidget):
    """The first of the `choices` is chosen at first, if it is to `preselect` one.

    `effect_of` is given a choice's position. A `UserError` is shown in its stead.
    """

    def __init__(
        self,
        choices: Sequence[str],
        effect_of: Callable[[int], str],
        *,
        preselect: bool = True,
    ) -> None:
        super().__init__()
        self._effect_of = effect_of
        self.choices = NameList()
        self._effect = text_label()
        stack(self, self.choices, self._effect)
        first_choice = choices[0] if preselect else None
        self.choices.fill(dict.fromkeys(choices, ""), first_choice)
        self.choices.itemSelectionChanged.connect(self._show_effect)
        self._show_effect()

    @property
    def chosen(self) -> int:
        return self.choices.currentRow()

    def check(self) -> None:
        """Raise a `UserError` while nothing is chosen."""
        if self.choices.chosen is None:
            raise UserError("Choose from the list first.")

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            # Qt does not enlarge a dialog in which wrapped words need more lines.
            dialog = self.window()
            needed = dialog.heightForWidth(dialog.width())
            dialog.resize(dialog.width(), max(dialog.height(), needed))
        return is_handled

    def _show_effect(self) -> None:
        if self.choices.chosen is None:
            self._effect.clear()
            return
        try:
            effect = self._effect_of(self.chosen)
        except UserError as error:
            effect = str(error)
        self._effect.setText(effect)
