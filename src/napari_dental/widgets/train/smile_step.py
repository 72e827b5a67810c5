"""The Train step of a smile study: the grader, the CNN and the paper's experiment."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QLabel

from napari_dental.progress import Progress
from napari_dental.smile.prompts import PROMPTS
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    heading,
    text_label,
)
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.train.pages import smile_page
from napari_dental.widgets.train.step import TRAINING_KEY, TrainStep


class SmileTrainStep(TrainStep):
    question = "Can a computer learn to tell gummy smiles as your examiners do?"
    how_to_start = "Press “Train on the study's labels” to find out."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, smile_page)
        self._train_button = button(
            "Train on the study's labels", self._train, primary=True
        )
        self._use = button("Use this network in the study", self._use_trained_cnn)
        self._in_use = text_label()
        self._go_back = button(
            "Go back to the shipped network", lambda: self._use_cnn(None)
        )
        self.grey = QCheckBox("Use grey photos, not colour")
        self.grey.setToolTip("The paper's text says grey, but its code uses colour.")
        self.stack(
            text_label(
                "The computer learns your examiners' labels from the photos, in two "
                "ways: as the grader, and as a neural network made for smiles (the "
                "CNN). Both are then tested on patients that they have not seen."
            ),
            self._train_button,
            self._in_use,
            self._use,
            self._go_back,
            heading("Real or generated photos?"),
            text_label(
                "Baidachna et al. compared learning from real photos, generated ones "
                "and both. Repeating that can take a quarter of an hour."
            ),
            self.grey,
            button("Run the paper's experiment", self._run_experiment),
            CollapsibleSection("Prompts for generating photos", _prompts_label()),
        )

    def update_controls(self) -> None:
        self._train_button.setEnabled(self.can_train)
        shown_key = self.page.cnn_key if self.page else None
        used_key = self.study.protocol.tuned_model
        if not used_key:
            used = "the shipped network, which came with the program"
        elif used_key == shown_key:
            used = "this network"
        else:
            used = "a network trained earlier"
        self._in_use.setText(
            f"Assisted labelling, the review, the report and the mirror use {used}."
        )
        self._use.setVisible(shown_key not in (None, used_key))
        self._go_back.setVisible(bool(used_key))

    def _train(self) -> None:
        def train_the_grader(progress: Progress) -> None:
            from napari_dental.learning.grader_training import train_grader

            train_grader(self.study, progress)

        def train_the_cnn(progress: Progress) -> None:
            from napari_dental.learning.smile_training import retrain

            retrain(self.study, progress)

        if not self.tasks.running(TRAINING_KEY):
            self.train(train_the_grader, train_the_cnn)

    def _use_trained_cnn(self) -> None:
        if self.page:
            self._use_cnn(self.page.cnn_key)

    def _use_cnn(self, key: str | None) -> None:
        """Have the study use a CNN that it trained or, with None, the shipped one."""
        self.workspace.change_protocol({"tuned_model": key}, lambda _: self.enter())

    def _run_experiment(self) -> None:
        grey = self.grey.isChecked()

        def run(progress: Progress) -> None:
            from napari_dental.networks.smile_experiment import run_experiment

            run_experiment(self.study, progress, grey=grey)

        if not self.tasks.running(TRAINING_KEY):
            self.train(run, then=self.results.scroll_to_last_heading)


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
