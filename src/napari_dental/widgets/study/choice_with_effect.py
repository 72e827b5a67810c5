"""A choice in a dialog, above the words on what that choice will do."""

from collections.abc import Callable, Sequence

from qtpy.QtWidgets import QWidget

from napari_dental.errors import UserError
from napari_dental.widgets.common.controls import stack, text_label
from napari_dental.widgets.common.name_list import NameList

LINES_OF_EFFECT = 4


class ChoiceWithEffect(QWidget):
    """The first of the `choices` is chosen at first.

    `effect_of` is given a choice's position. A `UserError` is shown in its stead.
    """

    def __init__(self, choices: Sequence[str], effect_of: Callable[[int], str]) -> None:
        super().__init__()
        self._effect_of = effect_of
        self.choices = NameList()
        self._effect = text_label()
        # Or a longer sentence, for another choice, would not fit the dialog.
        self._effect.setMinimumHeight(LINES_OF_EFFECT * self.fontMetrics().height())
        stack(self, self.choices, self._effect)
        self.choices.fill(dict.fromkeys(choices, ""), chosen=choices[0])
        self.choices.currentRowChanged.connect(self._show_effect)
        self._show_effect()

    @property
    def chosen(self) -> int:
        return self.choices.currentRow()

    def _show_effect(self) -> None:
        try:
            effect = self._effect_of(self.chosen)
        except UserError as error:
            effect = str(error)
        self._effect.setText(effect)
