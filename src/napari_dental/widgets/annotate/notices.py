"""What an examiner must know, or settle, about the photo in front of them."""

from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_dental.core.scale import Scale
from napari_dental.core.wording import listing
from napari_dental.study import Reading
from napari_dental.widgets.annotate.loaded_photo import LoadedPhoto
from napari_dental.widgets.common.controls import ALARM, button, row, stack, tell, text


def describe(reading: Reading, scale: Scale) -> str:
    if reading.status != "done":
        return reading.status
    name = scale.names[reading.grade or 0]
    return f"ICDAS {name}" if scale.name == "icdas" else name


class Notices(QWidget):
    repair = Signal(object)
    """With the function that carries out the examiner's choice."""

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self._scale = scale
        self._page: LoadedPhoto
        self._alarm, self._remark = text(style=ALARM), text(style="font-weight: bold;")
        self._choice = row(
            button("Keep mine", partial(self._settle, take=False)),
            button("Use the other", partial(self._settle, take=True)),
        )
        self._afresh = button(
            "Set it aside and read again",
            lambda: self.repair.emit(self._page.open_reading.start_afresh),
        )
        stack(self, self._alarm, self._choice, self._afresh, self._remark, hidden=True)

    def describe(self, page: LoadedPhoto) -> None:
        self._page, alarm, remark = page, str(page.trouble or ""), ""
        if page.rivals:
            rival = next(iter(page.rivals.values()))
            says = self._in_white(rival) if rival else "unreadable"
            alarm += f" Conflict: there is another version of your reading ({says})."
        if page.benchmark:
            mine, right = (
                describe(page.open_reading.reading, self._scale),
                self._in_white(page.benchmark),
            )
            remark = f"You: {mine}. Benchmark: {right}. Press Next to go on."
        elif page.open_reading.saw:
            remark = f"You have seen {listing(page.open_reading.saw)} on this photo. "
            remark += "An answer that you give or change now is left out of agreement."
        tell(self._alarm, alarm.strip())
        tell(self._remark, remark)
        self._choice.setVisible(bool(page.rivals))
        self._afresh.setVisible(bool(page.open_reading.damage))

    def _in_white(self, other: Reading) -> str:
        return describe(other, self._scale) + ", outlined in white" * bool(
            other.lesions and other.lesions.area
        )

    def _settle(self, take: bool) -> None:
        self.repair.emit(
            partial(
                self._page.open_reading.settle, next(iter(self._page.rivals)), take=take
            )
        )
