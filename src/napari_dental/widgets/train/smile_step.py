"""Training the smile CNN on the study's labels, and the paper's experiment."""

from collections.abc import Iterator
from typing import NamedTuple

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QLabel

from napari_dental.learning.smile_training import (
    LabelledCrops,
    retrain,
    stored_training,
)
from napari_dental.metrics.predictions import Predictions
from napari_dental.networks.smile_experiment import PROMPTS, run_experiment
from napari_dental.progress import Progress
from napari_dental.report.charts import learning_curves
from napari_dental.report.parts import Part
from napari_dental.report.smile import training_summary
from napari_dental.report.smile_experiment import experiment_parts
from napari_dental.smile.classifier import SmileClassifier
from napari_dental.smile.evaluation import MATRIX_TITLE, evaluate_smiles
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    column,
    text_label,
)
from napari_dental.widgets.common.matrix_view import MatrixView
from napari_dental.widgets.common.section_window import (
    Picture,
    as_png,
    open_section_window,
)
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace

CURVES_DPI = 78  # so that the chart fits the dock


class _TrainedCnn(NamedTuple):
    """What the step shows of a CNN that the study has trained."""

    key: str
    summary: str
    predictions: Predictions
    curves_png: bytes


class SmileTrainStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown_key: str | None = None
        self._summary = text_label()
        self.curves = Picture()
        self.matrix = MatrixView()
        self.matrix.setToolTip("")
        self._use = button(
            "Use this CNN in the study", lambda: self._use_cnn(self._shown_key)
        )
        self._result = column(self._summary, self.curves, self.matrix, self._use)
        self._in_use = text_label()
        self._go_back = button(
            "Go back to the shipped CNN", lambda: self._use_cnn(None)
        )
        self.grey = QCheckBox("Grey, as in the paper's text, not colour as in its code")
        self.stack(
            button("Train on the study's labels", self._train, primary=True),
            self._result,
            self._in_use,
            self._go_back,
            button(
                "Run the paper's experiment: real, generated or both",
                self._run_experiment,
            ),
            text_label("It trains 30 networks, which can take a quarter of an hour."),
            self.grey,
            CollapsibleSection("Prompts for generating photos", _prompts_label()),
        )

    def enter(self) -> None:
        def load(progress: Progress) -> _TrainedCnn | None:
            self.study.reload_protocol()
            key, classifier = stored_training(LabelledCrops.of(self.study, progress))
            return self._evaluate(key, classifier, progress) if classifier else None

        self._present(None)
        self.tasks.run(load, self._present, key="trained")

    def _train(self) -> None:
        def train(progress: Progress) -> _TrainedCnn:
            key, classifier = retrain(self.study, progress)
            return self._evaluate(key, classifier, progress)

        if not self.tasks.running("training"):
            self.tasks.show_message("")
            self.tasks.run(train, self._present, key="training")

    def _evaluate(
        self, key: str, classifier: SmileClassifier, progress: Progress
    ) -> _TrainedCnn:
        evaluation = evaluate_smiles(self.study, classifier, progress)
        curves = {MATRIX_TITLE: classifier.curves}
        figure = learning_curves(curves, width=5.2, height=2.1)
        return _TrainedCnn(
            key=key,
            summary=training_summary(evaluation, progress),
            predictions=evaluation.matrices[MATRIX_TITLE],
            curves_png=as_png(figure, CURVES_DPI),
        )

    def _present(self, trained: _TrainedCnn | None) -> None:
        self._shown_key = trained.key if trained else None
        self._result.setVisible(trained is not None)
        if trained:
            self._summary.setText(trained.summary)
            self.curves.present(trained.curves_png)
            self.matrix.present(MATRIX_TITLE, trained.predictions)
        self._show_which_is_used()

    def _use_cnn(self, key: str | None) -> None:
        """Have the study use a CNN that it trained or, with None, the shipped one."""
        self.workspace.change_protocol(
            {"tuned_model": key}, lambda _: self._show_which_is_used()
        )

    def _show_which_is_used(self) -> None:
        used_key = self.study.protocol.tuned_model
        if not used_key:
            used = "the shipped CNN"
        elif used_key == self._shown_key:
            used = "this CNN"
        else:
            used = "a CNN trained earlier"
        self._in_use.setText(
            f"Assisted labelling, the review, the report and the mirror use {used}."
        )
        self._use.setVisible(used_key != self._shown_key)
        self._go_back.setVisible(bool(used_key))

    def _run_experiment(self) -> None:
        grey = self.grey.isChecked()

        def parts(progress: Progress) -> Iterator[Part]:
            return experiment_parts(run_experiment(self.study, progress, grey=grey))

        open_section_window(self, self.tasks, "Real or generated photos", parts)


def _prompts_label() -> QLabel:
    """The prompts for an image generator, which the user can select and copy."""
    lines = [f"{name.capitalize()}: “{prompt}”" for name, prompt in PROMPTS.items()]
    lines.append(
        "“Gummy smile” tends to draw chewing gum. Label what is drawn, not what was "
        "asked for."
    )
    label = text_label("\n".join(lines))
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
