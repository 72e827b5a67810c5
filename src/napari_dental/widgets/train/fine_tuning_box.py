"""The tick box that has the detector learn the study's outlines as well."""

from qtpy.QtWidgets import QCheckBox

from napari_dental.networks.installing import can_train_networks, install_tensorflow
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import confirm
from napari_dental.widgets.common.workspace import Workspace

INSTALLING_KEY = "installing TensorFlow"
TOOLTIP = (
    "The detector learns where your examiners draw lesions, so that it finds more of "
    "them on photos like yours. Every photo is still scored, by a copy that never saw "
    "its patient. It needs outlined lesions from 8 patients."
)
OFFER = (
    "Learning outlines needs TensorFlow, which is not installed. Install it now?\n\n"
    "It is a download of several hundred megabytes, and takes a few minutes. "
    "No photo leaves this computer."
)


class FineTuningBox(QCheckBox):
    """It can be ticked only with TensorFlow installed, and offers to install that."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Also learn my outlines (up to 20 min)")
        self._workspace = workspace
        self.setToolTip(TOOLTIP)
        self.clicked.connect(self._offer_tensorflow)

    def work(self, progress: Progress) -> None:
        """Cross-fit the detector. Call it in the background, if the box is ticked."""
        from napari_dental.networks.fine_tuning import fine_tune  # slow to load

        fine_tune(self._workspace.study, progress)

    def _offer_tensorflow(self) -> None:
        tasks = self._workspace.tasks
        is_installing = tasks.running(INSTALLING_KEY)
        if can_train_networks() and not is_installing:
            return
        self.setChecked(False)
        if not is_installing and confirm(self, OFFER, "Install TensorFlow"):
            tasks.run(install_tensorflow, self._installed, key=INSTALLING_KEY)

    def _installed(self, _: None) -> None:
        self.setChecked(True)
        self._workspace.tasks.show_message("TensorFlow is installed.")
