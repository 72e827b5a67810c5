"""The Train step of a study of teeth: the grader, and what stands beside it.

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
from napari_dental.widgets.train.fine_tuning_box import FineTuningBox
from napari_dental.widgets.train.grading_form import GradingForm
from napari_dental.widgets.train.pages import teeth_page
from napari_dental.widgets.train.settings_form import TrainingSettingsForm
from napari_dental.widgets.train.step import TRAINING_KEY, TrainStep

CNNS_EXPLAINED = (
    "Also train the three neural networks (CNNs) that Duong et al. compared. They are "
    "slow, and need hundreds of teeth to do well."
)
CNNS_LABEL = "Also the paper's neural networks"


class TeethTrainStep(TrainStep):
    question = "Can a computer learn to grade as your examiners do?"
    how_to_start = "Press “Train and evaluate” to find out."
    back_label = "Back to the table"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, teeth_page)
        has_caries_tools = self.study.scale.has_caries_tools
        self.fine_tuning = FineTuningBox(workspace)
        self.cnns = QCheckBox(CNNS_LABEL, toolTip=as_tooltip(CNNS_EXPLAINED))
        self.settings = TrainingSettingsForm(with_papers=has_caries_tools)
        self.settings.number_changed.connect(self._estimate_cnn_minutes)
        self._train_button = button(
            "Train and evaluate", self._ask_to_train, primary=True
        )
        self._report_button = report_button(workspace)
        self.grading = GradingForm(self)
        self.features = FeatureTables(self) if has_caries_tools else None
        sections = [CollapsibleSection("Grade new photos", self.grading)]
        if self.features:
            sections.append(
                CollapsibleSection("Feature tables: size and shape", self.features)
            )
            sections.append(CollapsibleSection("Advanced", self.settings, self.cnns))
        else:
            sections.append(CollapsibleSection("Advanced", self.settings))
        self.stack(
            text_label(
                "The computer learns your examiners' grades from the photos. It is "
                "then tested on patients that it has not seen."
            ),
            self._train_button,
            self.fine_tuning,
            self._report_button,
            *sections,
        )
        self.fine_tuning.setVisible(has_caries_tools)

    def enter(self) -> None:
        if self.features:
            self.features.reset()
        if not self.tasks.running(TRAINING_KEY):
            self.settings.load(self.study.protocol)
        super().enter()

    def forget(self) -> None:
        if self.features:
            self.features.forget()

    def update_controls(self) -> None:
        self._train_button.setEnabled(self.can_train)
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
        stages = [self._train_grader_and_classifiers]
        if self.fine_tuning.isChecked():
            stages.append(self.fine_tuning.work)
        if self.cnns.isChecked():
            stages.append(self._train_cnns)
        self.train(*stages)

    def _train_grader_and_classifiers(self, progress: Progress) -> None:
        from napari_dental.learning.grader_training import train_grader
        from napari_dental.learning.papers_classifiers import train_papers_classifiers

        train_grader(self.study, progress)
        train_papers_classifiers(self.study, progress)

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
        minutes = minutes_needed(teeth, protocol)
        self.cnns.setText(f"{CNNS_LABEL} (about {minutes:,} min)")
