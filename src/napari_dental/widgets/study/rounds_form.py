"""Adding a re-test, a calibration or an assisted round, and taking one back."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_dental.core.wording import count
from napari_dental.metrics.drafting import choose_assisted_round
from napari_dental.metrics.model import Model
from napari_dental.progress import Progress
from napari_dental.study.history import Signature
from napari_dental.study.rounds import Round, planning
from napari_dental.study.rounds.drafts import Drafts, store_drafts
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
        self._assisted_percent = field_for(RoundSettings, "assisted_percent")
        self.assisted_percent = self._assisted_percent.widget
        self.assisted_percent.setSuffix("% of the photos")
        self.model = drop_down()
        self._assisted_part = column(
            text_label(
                "An assisted round shows a model's answer as a draft to accept or "
                "correct, once the examiner has read the same photos blind."
            ),
            row(text_label("Model"), self.model),
            row(
                self.assisted_percent,
                button("Add an assisted round…", self._add_assisted),
            ),
        )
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
            text_label("Benchmark examiner"),
            self.benchmark,
            row(self.photos, button("Add a calibration…", self._add_calibration)),
            self._assisted_part,
        )
        self._assisted_part.hide()

    def refresh(self) -> None:
        chosen = self.benchmark.currentText()
        self.benchmark.clear()
        self.benchmark.addItems(self.study.readings.examiners())
        self.benchmark.setCurrentText(chosen)
        self._list_rounds()
        if self.isVisible():
            self._list_models()

    def showEvent(self, event: Any) -> None:
        self._list_models()  # no sooner, as finding them loads their libraries

    def _list_models(self) -> None:
        def find(_: Progress) -> list[Model]:
            from napari_dental.report.study_models import study_models

            return study_models(self.study)

        def offer(models: list[Model]) -> None:
            chosen = self.model.currentText()
            self.model.clear()
            for model in models:
                self.model.addItem(model.heading, model)
            self.model.setCurrentText(chosen)
            self._assisted_part.setVisible(bool(models))

        self.tasks.run(find, offer, key="models")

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
        share = self._share.read()
        self._add(lambda _: (planning.choose_retest(self.study, share), {}))

    def _add_calibration(self) -> None:
        benchmark = self.benchmark.currentText()
        if not benchmark:
            self.tasks.show_error("The benchmark examiner must read some photos first.")
            return
        photos = self._photos.read()
        choose = partial(planning.choose_calibration, self.study, benchmark, photos)
        self._add(lambda _: (choose(), {}))

    def _add_assisted(self) -> None:
        model = self.model.currentData()
        share = self._assisted_percent.read() / 100
        self._add(partial(choose_assisted_round, model, share))

    def _add(self, choose: Callable[[Progress], tuple[Round, Drafts]]) -> None:
        """Choose the round's photos, say what it will do, and add it once agreed."""

        def prepare(progress: Progress) -> tuple[Round, Drafts, str]:
            plan, drafts = choose(progress)
            return plan, drafts, planning.effect_of_adding(self.study, plan)

        def ask(prepared: tuple[Round, Drafts, str]) -> None:
            plan, drafts, effect = prepared
            article = "an" if plan.kind == "assisted" else "a"
            signature = self._ask(
                f"Add {article} {plan.kind} round for everybody?",
                f"{effect}\n\n"
                "No reading is changed, and you can withdraw the round again.",
                "Add the round",
            )
            if signature:
                self.tasks.run(lambda _: add(plan, drafts, signature), self._report)

        def add(plan: Round, drafts: Drafts, signature: Signature) -> str:
            store_drafts(self.study, plan, drafts)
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
