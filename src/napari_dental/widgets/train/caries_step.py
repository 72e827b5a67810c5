"""Step 5: features, classifiers, and grading new photos.

scikit-learn takes seconds to load, so all that needs it is imported off the GUI thread.
"""

from typing import TYPE_CHECKING

from qtpy.QtWidgets import QCheckBox, QComboBox, QHeaderView

from napari_dental.caries.evaluation import Evaluation, evaluate
from napari_dental.core.result_table import percent
from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.report import classifier_tables
from napari_dental.widgets.common.controls import Fold, button, column, row, tell, text
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.report_button import report_button
from napari_dental.widgets.common.section_window import open_sheet
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.stored_results import Stored, look_up
from napari_dental.widgets.common.table_view import TableView
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.detect.evaluation_summary import scored
from napari_dental.widgets.train.feature_tables import FeatureTables
from napari_dental.widgets.train.grading_form import GradingForm
from napari_dental.widgets.train.settings_form import Settings

if TYPE_CHECKING:
    from collections.abc import Iterator

    from napari_dental.report.parts import Part

COLUMNS = {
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
        self._stored: Stored | None = None
        self._teeth = 0
        self.cnns, self.settings = QCheckBox("Also CNNs"), Settings()
        self.settings.changed.connect(self._estimate)
        self.view, self.table, self.matrix = QComboBox(), TableView(10), MatrixView()
        self.table.setWordWrap(False)
        self.view.activated.connect(lambda: self._fill())
        self.table.currentCellChanged.connect(lambda number, *_: self._select(number))
        self.matrix.lead_to_review()
        self._headline, self._about, self._model, self._notes = (
            text(),
            text(),
            text(),
            text(),
        )
        self._results = column(
            row(
                self.view,
                button("Intervals and charts…", self._open_charts),
                report_button(workspace),
            ),
            self._about,
            self.table,
            self._model,
            self.matrix,
            self._notes,
        )
        self.features, self.grading = FeatureTables(workspace), GradingForm(workspace)
        self.stack(
            row(
                button("Train and evaluate", self._ask_to_train, primary=True),
                self.cnns,
            ),
            Fold("Advanced", self.settings),
            Fold("Feature tables", self.features),
            self._headline,
            self._results,
            Fold("Grade new photos", self.grading),
        )

    def enter(self) -> None:
        self.features.reset()
        if not self.tasks.running("training"):
            self._present("")
            self.settings.load(self.study.protocol)
            self.tasks.run(
                lambda p: look_up(scored(self.workspace, p)),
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

        def classifiers(progress: Progress) -> Stored | str:
            from napari_dental.learning.training import train

            evaluation = evaluate(self.study, progress=progress)
            train(evaluation, progress)
            return look_up(evaluation)

        def networks(evaluation: Evaluation, progress: Progress) -> Stored | str:
            from napari_dental.networks.cnn_comparison import compare_cnns

            compare_cnns(evaluation, progress)
            return look_up(evaluation)

        def trained(stored: Stored | str) -> None:
            self._present(stored)  # at once: the networks take minutes, and may fail
            if with_cnns and isinstance(stored, Stored):
                self.tasks.run(
                    lambda p: networks(stored.evaluation, p),
                    self._present,
                    key="training",
                )

        self.tasks.say("")
        self.tasks.cancel("stored")
        self.tasks.run(classifiers, trained, key="training")

    def _estimate(self) -> None:
        def minutes(_: Progress) -> str:
            from napari_dental.networks.cnn_comparison import minutes_needed

            return f"Also CNNs (about {minutes_needed(self._teeth, protocol):,} min)"

        if self._teeth:
            protocol = self.study.protocol.with_changes(**self.settings.values())
            self.tasks.run(minutes, self.cnns.setText, key="estimate")

    def _present(self, stored: Stored | str) -> None:
        self._results.hide()
        self._stored = None
        self.settings.follow(self.study.protocol)
        if isinstance(stored, str):
            tell(self._headline, stored)
            return
        self._stored, self._teeth = stored, len(stored.evaluation.cases)
        self._estimate()
        if not (training := stored.training):
            tell(
                self._headline,
                f"{count(self._teeth, 'tooth has', 'teeth have')} a reference to train on.",
            )
            return
        tell(self._headline, classifier_tables.training_summary(training))
        cnns = [
            f"{c.title}: test accuracy {percent(c.test.metrics.accuracy)}."
            for c in stored.cnns.values()
        ]
        tell(self._notes, " ".join([*cnns, *training.notes, *stored.evaluation.notes]))
        self.view.clear()
        self.view.addItems(training.views)
        self._results.show()
        self._fill()

    def _fill(self) -> None:
        """The paper's table, in percent, with the end-to-end balanced accuracy beside it in either view."""
        if not self._stored or not (training := self._stored.training):
            return
        view, overall = (
            training.views[self.view.currentText()],
            training.end_to_end.by_title,
        )
        rows = []
        for title, model in view.by_title.items():
            figures = [
                overall[title].metrics.balanced_accuracy,
                *(getattr(model.metrics, n) for n in COLUMNS),
            ]
            rows.append(
                [
                    title,
                    *(
                        "–" if each.value is None else f"{100 * each.value:.0f}"
                        for each in figures
                    ),
                ]
            )
        first = "Bal.\nacc." if view is training.end_to_end else "End to\nend"
        self.table.fill(["Classifier (%)", first, *COLUMNS.values()], rows)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.horizontalHeader().setSectionResizeMode(
            0, QHeaderView.ResizeMode.Stretch
        )
        self._about.setText(training.describe(view))
        self.table.selectRow(list(view.models).index("chosen"))

    def _select(self, number: int) -> None:
        if number >= 0 and self._stored and (training := self._stored.training):
            view = self.view.currentText()
            title, model = list(training.views[view].by_title.items())[number]
            self._model.setText(
                f"{title}: balanced accuracy {percent(model.metrics.balanced_accuracy)}"
            )
            self.matrix.present(f"{title}, {view.lower()}", model.predictions)

    def _open_charts(self) -> None:
        if not (stored := self._stored) or not (training := stored.training):
            return

        def parts(_: Progress) -> "Iterator[Part]":
            from napari_dental.report.classifier_section import classifier_parts

            return classifier_parts(training, stored.cnns)

        open_sheet(self, self.tasks, "Classifiers", parts)
