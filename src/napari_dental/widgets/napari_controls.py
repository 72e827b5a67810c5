"""Hiding the parts of napari that a dentist does not need, in a window of our own."""

from napari import Viewer
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox

from napari_dental.widgets.common import private_napari


class NapariControlsSwitch(QCheckBox):
    """Brings back napari's layer list, layer controls, menus and status bar."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__("Show napari's layers and controls")
        self.setToolTip(
            "For those who know napari. No step of a study needs these controls."
        )
        self.setObjectName("quiet")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space moves the photo
        self._viewer = private_napari.unwrap_viewer(viewer)
        self.toggled.connect(self._show_controls)
        self.hide()

    def take_over(self) -> None:
        """Hide the controls and offer this switch. The window must be our own."""
        private_napari.never_save_window_settings(self._viewer)
        private_napari.hide_welcome_screen(self._viewer)
        private_napari.silence_key_hints(self._viewer)
        self._show_controls(False)
        self.show()

    def _show_controls(self, wanted: bool) -> None:
        for part in private_napari.napari_controls(self._viewer):
            part.setVisible(wanted)
        if wanted:
            private_napari.give_layer_list_its_room(self._viewer)
