"""Step 5: features, classifiers, and grading new photos.

scikit-learn takes seconds to load, so all that needs it is imported off the GUI thread.
"""

from qtpy.QtWidgets import QCheckBox

from napari_dental.networks.cnn_plan import minutes_needed
from napari_dental.progress import Progress
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    text_label,
)
from napari_dental.widgets.common.report_button import report_button
from napari_dental.widgets.common.tooltips import as_tooltip
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.train.feature_tables import FeatureTables
from napari_dental.widgets.train.grading_form import GradingForm
from napari_dental.widgets.train.pages import caries_page
from napari_dental.widgets.train.settings_form import TrainingSettingsForm
from napari_dental.widgets.train.step import TRAINING_KEY, TrainStep

CNNS_EXPLAINED = (
    "Also train three neural networks (CNNs), which learn from the photo itself and "
    "not from measurements. They are slow, and need hundreds of teeth to do well."
)


class CariesTrainStep(TrainStep):
    question = "Can a computer learn to grade as your examiners do?"
    how_to_start = "Press “Train and evaluate” to find out."
    back_label = "Back to the table"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, caries_page)
        self.cnns = QCheckBox("Also CNNs", toolTip=as_tooltip(CNNS_EXPLAINED))
        self.settings = TrainingSettingsForm()
        self.settings.number_changed.connect(self._estimate_cnn_minutes)
        self._report_button = report_button(workspace)
        self.features = FeatureTables(self)
        self.grading = GradingForm(self)
        self.stack(
            text_label(
                "A classifier learns the agreed grades from measurements of each "
                "lesion. It is then tested on patients that it has not seen."
            ),
            button("Train and evaluate", self._ask_to_train, primary=True),
            self.cnns,
            self._report_button,
            CollapsibleSection("Grade new photos", self.grading),
            CollapsibleSection("Feature tables: size and shape", self.features),
            CollapsibleSection("Advanced", self.settings),
        )

    def enter(self) -> None:
        self.features.reset()
        if not self.tasks.running(TRAINING_KEY):
            self.settings.load(self.study.protocol)
        super().enter()

    def forget(self) -> None:
        self.features.forget()

    def update_controls(self) -> None:
        self.settings.follow(self.study.protocol)
        self._report_button.setVisible(bool(self.page and self.page.drawn))
        self._estimate_cnn_minutes()

    def _ask_to_train(self) -> None:
        self.workspace.change_protocol(self.settings.touched(), self._train)

    def _train(self, agreed: bool) -> None:
        self.settings.load(self.study.protocol)
        if not agreed:
            return
        self.back_to_overview()
        if self.cnns.isChecked():
            # One after the other: the networks take minutes, and may fail.
            self.train(self._train_classifiers, lambda: self.train(self._train_cnns))
        else:
            self.train(self._train_classifiers)

    def _train_classifiers(self, progress: Progress) -> None:
        from napari_dental.caries.evaluation import evaluate
        from napari_dental.learning.training import train

        train(evaluate(self.study, progress=progress), progress)

    def _train_cnns(self, progress: Progress) -> None:
        from napari_dental.caries.evaluation import evaluate
        from napari_dental.networks.cnn_comparison import compare_cnns

        compare_cnns(evaluate(self.study, progress=progress), progress)

    def _estimate_cnn_minutes(self) -> None:
        """Say beside the tick box how long the CNNs would take at these settings."""
        teeth = self.page.photos if self.page else 0
        if not teeth:
            return
        protocol = self.study.protocol.with_changes(**self.settings.values())
        self.cnns.setText(f"Also CNNs (about {minutes_needed(teeth, protocol):,} min)")
