"""Adding a re-test or a calibration round, and taking one back."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.study.history import Signature
from napari_dental.study.rounds import Round, planning
from napari_dental.study.rounds.separating import SeparatedRounds, separate_rounds
from napari_dental.study.rounds.settings import RoundSettings
from napari_dental.study.rounds.stored_round import StoredRound
from napari_dental.widgets.common.controls import (
    button,
    column,
    confirm,
    drop_down,
    row,
    text_label,
)
from napari_dental.widgets.common.setting_fields import field_for
from napari_dental.widgets.common.signing import ask_signature
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace


class RoundsForm(Step):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._share = field_for(RoundSettings, "retest_share")
        self.share = self._share.widget
        self.share.setSuffix("% of the photos")
        self._photos = field_for(RoundSettings, "calibration_photos")
        self.photos = self._photos.widget
        self.photos.setSuffix(" photos")
        self.benchmark = drop_down()
        self._round_list = column()
        self.stack(
            self._round_list,
            text_label(
                "A re-test shows some photos again, reshuffled and without the first "
                "answers."
            ),
            row(self.share, button("Add a re-test…", self._add_retest)),
            text_label(
                "Calibration shows the benchmark examiner's answer after each photo. "
                "It takes photos that the benchmark has read, and they leave the "
                "study's results."
            ),
            row(text_label("Benchmark examiner"), self.benchmark),
            row(self.photos, button("Add a calibration…", self._add_calibration)),
        )

    def refresh(self) -> None:
        chosen = self.benchmark.currentText()
        self.benchmark.clear()
        self.benchmark.addItems(self.study.readings.examiners())
        self.benchmark.setCurrentText(chosen)
        self._list_rounds()

    def _list_rounds(self) -> None:
        rows = [self._row_for(stored) for stored in self.study.round_files.all()]
        new_list = column(*rows)
        self.layout().replaceWidget(self._round_list, new_list)
        self._round_list.hide()
        self._round_list.deleteLater()
        self._round_list = new_list

    def _row_for(self, stored: StoredRound) -> QWidget:
        """A round in words, beside the one thing that can be done with it."""
        if stored.withdrawn:
            action = button("Restore…", partial(self._restore, stored.number))
        elif stored.in_conflict:
            action = button("Separate…", partial(self._separate, stored))
        else:
            action = button("Withdraw…", partial(self._withdraw, stored.number))
        line = row(text_label(stored.line()), action)
        line.layout().setStretch(0, 1)
        return line

    def _add_retest(self) -> None:
        self._add(partial(planning.choose_retest, self.study, self._share.read()))

    def _add_calibration(self) -> None:
        benchmark = self.benchmark.currentText()
        if not benchmark:
            self.tasks.show_error("The benchmark examiner must read some photos first.")
            return
        photos = self._photos.read()
        self._add(partial(planning.choose_calibration, self.study, benchmark, photos))

    def _add(self, choose: Callable[[], Round]) -> None:
        """Choose the round's photos, say what it will do, and add it once agreed."""

        def prepare(_: Progress) -> tuple[Round, str]:
            plan = choose()
            return plan, planning.effect_of_adding(self.study, plan)

        def ask(prepared: tuple[Round, str]) -> None:
            plan, effect = prepared
            signature = self._ask(
                f"Add a {plan.kind} round for everybody?",
                f"{effect}\n\n"
                "No reading is changed, and you can withdraw the round again.",
                "Add the round",
            )
            if signature:
                self.tasks.run(lambda _: add(plan, signature), self._report)

        def add(plan: Round, signature: Signature) -> str:
            number = self.study.add_round(plan, signature=signature)
            photos = count(len(plan.photos), "photo")
            return f"Round {number} has {photos}. Examiners choose it below their name."

        self.tasks.run(prepare, ask, key="round")

    def _withdraw(self, number: int) -> None:
        def withdraw(signature: Signature) -> str:
            planning.withdraw_round(self.study, number, signature)
            return f"Round {number} is withdrawn. Its readings are kept."

        def ask(effect: str) -> None:
            signature = self._ask("Withdraw it for everybody?", effect, "Withdraw")
            if signature:
                self.tasks.run(lambda _: withdraw(signature), self._report)

        self.tasks.run(
            lambda _: planning.effect_of_withdrawing(self.study, number),
            ask,
            key="round",
        )

    def _restore(self, number: int) -> None:
        def restore(signature: Signature) -> str:
            planning.restore_round(self.study, number, signature)
            return f"Round {number} is restored."

        def ask(effect: str) -> None:
            signature = self._ask("Restore it for everybody?", effect, "Restore")
            if signature:
                self.tasks.run(lambda _: restore(signature), self._report)

        self.tasks.run(
            lambda _: planning.effect_of_restoring(self.study, number), ask, key="round"
        )

    def _separate(self, stored: StoredRound) -> None:
        def report(separated: SeparatedRounds) -> None:
            self._report(separated.summary())

        question = (
            f"Round {stored.number} is both {stored.describe()}. Give each a number of "
            "its own?\n\nEach keeps the readings of its own photos. A photo that is in "
            "both must be read again. Let everybody's computer finish syncing first."
        )
        if confirm(self, question, "Separate them"):
            self.tasks.run(lambda _: separate_rounds(self.study, stored.number), report)

    def _ask(self, question: str, effect: str, action: str) -> Signature | None:
        return ask_signature(self, self.workspace, question, effect, action)

    def _report(self, message: str) -> None:
        self.tasks.show_message(message)
        self.changed.emit()
