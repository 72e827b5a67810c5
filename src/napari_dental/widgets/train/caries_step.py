"""Step 5: features, classifiers, and grading new photos.

scikit-learn takes seconds to load, so all that needs it is imported off the GUI thread.
"""

from typing import TYPE_CHECKING

from qtpy.QtWidgets import QCheckBox, QComboBox

from napari_dental.caries.evaluation import DetectorEvaluation, evaluate
from napari_dental.core.result_table import percent
from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.report import classifier_tables
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    column,
    row,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.report_button import report_button
from napari_dental.widgets.common.section_window import open_section_window
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.stored_results import (
    StoredResults,
    look_up_results,
    results_or_reason,
)
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.train.feature_tables import FeatureTables
from napari_dental.widgets.train.grading_form import GradingForm
from napari_dental.widgets.train.settings_form import TrainingSettingsForm

if TYPE_CHECKING:
    from collections.abc import Iterator

    from napari_dental.core.estimate import Estimate
    from napari_dental.learning.training import Training
    from napari_dental.report.parts import Part

METRIC_HEADINGS = {
    "accuracy": "Acc.",
    "sensitivity": "Sens.",
    "specificity": "Spec.",
    "precision": "Prec.",
    "f1": "F1",
    "auc": "AUC",
}


class CariesTrainStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._stored: StoredResults | None = None
        self._tooth_count = 0
        self.cnns = QCheckBox("Also CNNs")
        self.settings = TrainingSettingsForm()
        self.settings.number_changed.connect(self._estimate_cnn_minutes)
        self.view = QComboBox()
        self.view.activated.connect(lambda: self._fill_table())
        self.table = TableView(most_rows=10)
        self.table.setWordWrap(False)
        self.table.currentCellChanged.connect(
            lambda row_number, *_: self._show_classifier(row_number)
        )
        self.matrix = MatrixView()
        self.matrix.lead_to_review()
        self._headline = text_label()
        self._about = text_label()
        self._selected_classifier = text_label()
        self._notes = text_label()
        self._results = column(
            self.view,
            row(
                button("Intervals and charts…", self._open_charts),
                report_button(workspace),
            ),
            self._about,
            self.table,
            self._selected_classifier,
            self.matrix,
            self._notes,
        )
        self.features = FeatureTables(workspace)
        self.grading = GradingForm(workspace)
        self.stack(
            row(
                button("Train and evaluate", self._ask_to_train, primary=True),
                self.cnns,
            ),
            CollapsibleSection("Advanced", self.settings),
            CollapsibleSection("Feature tables", self.features),
            self._headline,
            self._results,
            CollapsibleSection("Grade new photos", self.grading),
        )

    def enter(self) -> None:
        self.features.reset()
        if not self.tasks.running("training"):
            self._present("")
            self.settings.load(self.study.protocol)
            self.tasks.run(
                lambda progress: results_or_reason(self.study, progress),
                self._present,
                key="stored",
            )

    def leave(self) -> bool:
        self.tasks.cancel("stored")
        return True

    def forget(self) -> None:
        self.features.forget()
        if not self.tasks.running("training"):
            self._present("")

    def _ask_to_train(self) -> None:
        self.workspace.change_protocol(self.settings.touched(), self._train)

    def _train(self, agreed: bool) -> None:
        self.settings.load(self.study.protocol)
        if not agreed:
            return
        with_cnns = self.cnns.isChecked()

        def train_classifiers(
            progress: Progress,
        ) -> tuple[DetectorEvaluation, StoredResults | str]:
            from napari_dental.learning.training import train

            evaluation = evaluate(self.study, progress=progress)
            train(evaluation, progress)
            return evaluation, look_up_results(evaluation)

        def trained(result: tuple[DetectorEvaluation, StoredResults | str]) -> None:
            evaluation, stored = result
            self._present(stored)  # at once: the networks take minutes, and may fail
            if with_cnns:
                self._train_cnns(evaluation)

        self.tasks.show_message("")
        self.tasks.cancel("stored")
        self.tasks.run(train_classifiers, trained, key="training")

    def _train_cnns(self, evaluation: DetectorEvaluation) -> None:
        def train(progress: Progress) -> StoredResults | str:
            from napari_dental.networks.cnn_comparison import compare_cnns

            compare_cnns(evaluation, progress)
            return look_up_results(evaluation)

        self.tasks.run(train, self._present, key="training")

    def _estimate_cnn_minutes(self) -> None:
        """Say beside the tick box how long the CNNs would take at these settings."""
        if not self._tooth_count:
            return
        protocol = self.study.protocol.with_changes(**self.settings.values())

        def label(_: Progress) -> str:
            from napari_dental.networks.cnn_comparison import minutes_needed

            minutes = minutes_needed(self._tooth_count, protocol)
            return f"Also CNNs (about {minutes:,} min)"

        self.tasks.run(label, self.cnns.setText, key="estimate")

    @property
    def _training(self) -> "Training | None":
        return self._stored.training if self._stored else None

    def _present(self, stored: StoredResults | str) -> None:
        """Show the study's stored results, or a sentence on why there are none."""
        self._results.hide()
        self._stored = None
        self.settings.follow(self.study.protocol)
        if isinstance(stored, str):
            set_text_or_hide(self._headline, stored)
            return
        self._stored = stored
        self._tooth_count = len(stored.evaluation.cases)
        self._estimate_cnn_minutes()
        training = stored.training
        if training is None:
            teeth_have = count(self._tooth_count, "tooth has", "teeth have")
            set_text_or_hide(self._headline, f"{teeth_have} a reference to train on.")
            return
        set_text_or_hide(self._headline, classifier_tables.training_summary(training))
        cnn_notes = [
            f"{cnn.title}: test accuracy {percent(cnn.test.metrics.accuracy)}."
            for cnn in stored.cnns.values()
        ]
        notes = [*cnn_notes, *training.notes, *stored.evaluation.notes]
        set_text_or_hide(self._notes, " ".join(notes))
        self.view.clear()
        self.view.addItems(training.views)
        self._results.show()
        self._fill_table()

    def _fill_table(self) -> None:
        """Show the chosen view's figures, after the end-to-end balanced accuracy."""
        training = self._training
        if training is None:
            return
        view = training.views[self.view.currentText()]
        end_to_end = training.end_to_end.by_title
        rows = []
        for title, result in view.by_title.items():
            figures = [end_to_end[title].metrics.balanced_accuracy]
            figures += [getattr(result.metrics, name) for name in METRIC_HEADINGS]
            rows.append([title, *(_whole_percent(figure) for figure in figures)])
        # Broken over lines, so that the table fits the dock on a small screen.
        first_heading = "Bal.\nacc." if view is training.end_to_end else "End\nto\nend"
        header = ["Classifier (%)", first_heading, *METRIC_HEADINGS.values()]
        self.table.fill(header, rows)
        self._about.setText(training.describe(view))
        self.table.selectRow(list(view.models).index("chosen"))

    def _show_classifier(self, row_number: int) -> None:
        """Show the balanced accuracy and confusion matrix of one row of the table."""
        training = self._training
        if training is None or row_number < 0:
            return
        view_title = self.view.currentText()
        results = training.views[view_title].by_title
        title = list(results)[row_number]
        result = results[title]
        accuracy = percent(result.metrics.balanced_accuracy)
        self._selected_classifier.setText(f"{title}: balanced accuracy {accuracy}")
        self.matrix.present(f"{title}, {view_title.lower()}", result.predictions)

    def _open_charts(self) -> None:
        if self._stored is None or self._stored.training is None:
            return
        training = self._stored.training
        cnns = self._stored.cnns

        def parts(_: Progress) -> "Iterator[Part]":
            from napari_dental.report.classifier_section import classifier_parts

            return classifier_parts(training, cnns)

        open_section_window(self, self.tasks, "Classifiers", parts)


def _whole_percent(figure: "Estimate") -> str:
    if figure.value is None:
        return "–"
    return f"{100 * figure.value:.0f}"
