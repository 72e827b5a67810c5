"""A thin progress bar under the words for what is being done."""

from itertools import cycle

from qtpy.QtWidgets import QProgressBar, QWidget

from napari_dental.widgets.common.controls import quiet_label, stack

BAR_HEIGHT = 6  # pixels


class ProgressLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._words = quiet_label()
        self._dots = cycle([".", ".", "..", "..", "...", "..."])
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedHeight(BAR_HEIGHT)
        stack(self, self._words, self._bar)

    def show_progress(self, doing: str, done: int, total: int) -> None:
        """A total of 0 is one that is not known. With no words, the line is hidden."""
        self.setVisible(bool(doing))
        # Qt's own bar for an unknown total redraws the window many times a second.
        amount = f": {done:,} of {total:,}" if total else next(self._dots)
        self._words.setText(f"{doing}{amount}")
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(done)
