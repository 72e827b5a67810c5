"""Training the smile CNN on the study's labels, and the paper's experiment."""

from typing import NamedTuple

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox

from napari_dental.learning.smile_training import Labelled, retrain, stored_training
from napari_dental.metrics.predictions import Predictions
from napari_dental.networks.smile_experiment import PROMPTS, run_experiment
from napari_dental.progress import Progress
from napari_dental.report import smile
from napari_dental.smile.classifier import SmileClassifier
from napari_dental.smile.evaluation import MATRIX_TITLE, evaluate_smiles
from napari_dental.widgets.common.controls import Fold, button, column, text
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.section_window import Picture, as_png, open_sheet
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class _Trained(NamedTuple):
    key: str
    summary: str
    predictions: Predictions
    curves: bytes


class SmileTrainStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._key: str | None = None
        self._summary, self.matrix, self.curves, self._in_use = (
            text(),
            MatrixView(),
            Picture(),
            text(),
        )
        self.matrix.setToolTip("")
        self._use = button("Use this CNN in the study", lambda: self._adopt(self._key))
        self._go_back = button("Go back to the shipped CNN", lambda: self._adopt(None))
        self._result = column(self._summary, self.curves, self.matrix, self._use)
        self.grey = QCheckBox("Grey, as in the paper's text, not colour as in its code")
        prompts = text(
            "\n".join(
                f"{label.capitalize()}: “{prompt}”" for label, prompt in PROMPTS.items()
            )
            + "\n“Gummy smile” tends to draw chewing gum. Label what is drawn, not what was asked for."
        )
        prompts.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.stack(
            button("Train on the study's labels", self._train, primary=True),
            self._result,
            self._in_use,
            self._go_back,
            button(
                "Run the paper's experiment: real, generated or both", self._experiment
            ),
            text("It trains 30 networks, which can take a quarter of an hour."),
            self.grey,
            Fold("Prompts for generating photos", prompts),
        )

    def enter(self) -> None:
        def look_up(progress: Progress) -> _Trained | None:
            self.study.reload_protocol()
            key, classifier = stored_training(Labelled.of(self.study, progress))
            return self._judge(key, classifier, progress) if classifier else None

        self._present(None)
        self.tasks.run(look_up, self._present, key="trained")

    def _train(self) -> None:
        if not self.tasks.running("training"):
            self.tasks.say("")
            self.tasks.run(
                lambda progress: self._judge(*retrain(self.study, progress), progress),
                self._present,
                key="training",
            )

    def _judge(
        self, key: str, classifier: SmileClassifier, progress: Progress
    ) -> _Trained:
        trained = evaluate_smiles(self.study, classifier, progress)
        curves = as_png(smile.curves(classifier, 5.2, 2.1), 78)
        return _Trained(
            key,
            smile.training_summary(trained, progress),
            trained.matrices[MATRIX_TITLE],
            curves,
        )

    def _present(self, trained: _Trained | None) -> None:
        self._key = trained.key if trained else None
        self._result.setVisible(bool(trained))
        if trained:
            self._summary.setText(trained.summary)
            self.curves.present(trained.curves)
            self.matrix.present(MATRIX_TITLE, trained.predictions)
        self._say_which()

    def _adopt(self, key: str | None) -> None:
        self.workspace.change_protocol(
            {"tuned_model": key}, lambda _: self._say_which()
        )

    def _say_which(self) -> None:
        used = self.study.protocol.tuned_model
        which = (
            "the shipped CNN"
            if not used
            else "this CNN"
            if used == self._key
            else "a CNN trained earlier"
        )
        self._in_use.setText(
            f"Assisted labelling, the review, the report and the mirror use {which}."
        )
        self._use.setVisible(used != self._key)
        self._go_back.setVisible(bool(used))

    def _experiment(self) -> None:
        grey = self.grey.isChecked()
        open_sheet(
            self,
            self.tasks,
            "Real or generated photos",
            lambda progress: smile.experiment_parts(
                run_experiment(self.study, progress, grey=grey)
            ),
        )
