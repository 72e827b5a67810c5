"""Step 4: see how good the study's models are, and what each says of a photo."""

from collections.abc import Iterator
from functools import partial
from html import escape

from qtpy.QtWidgets import QComboBox, QLabel, QWidget

from napari_dental.caries.detector_model import STUDYS_DETECTOR
from napari_dental.core.answer import Answer
from napari_dental.core.wording import count
from napari_dental.metrics.model import Model
from napari_dental.metrics.model_answers import ModelAnswers
from napari_dental.report.drawn import DrawnPage
from napari_dental.study import Photo
from napari_dental.widgets.common.controls import (
    CollapsibleSection,
    button,
    colour_legend,
    column,
    drop_down,
    heading,
    quiet_label,
    row,
    set_text_or_hide,
    text_label,
)
from napari_dental.widgets.common.hide_outlines import HideOutlines
from napari_dental.widgets.common.key_sheet import KeyGroup, key_sheet_button
from napari_dental.widgets.common.keys import bind_keys
from napari_dental.widgets.common.model_chooser import (
    ModelChooser,
    choose_model,
    chosen_among,
    chosen_model,
)
from napari_dental.widgets.common.results_view import ResultsView
from napari_dental.widgets.common.review_links import open_in_review
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.waiting_notice import WaitingNotice
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.detect.comparison_form import ComparisonForm
from napari_dental.widgets.detect.loading import (
    Choices,
    DetectionResults,
    load_choices,
    load_comparison,
    load_results,
)
from napari_dental.widgets.detect.model_import_form import ModelImportForm
from napari_dental.widgets.detect.photo_answer import (
    DETECTION_LAYER,
    PhotoAnswer,
    answer_on,
)

METHOD_TIP = "The way of finding lesions. It is the same for everybody in the study."
DETECT_ALL_TIP = "Get its answer on every photo, and compare with the examiners."
DETECT_ONE_TIP = "Show its answer on this photo, and on those you page to."
BY_TIP = "Also give the results for each group, such as each clinic or type of tooth."
WHAT_IT_DOES = (
    "{model} looks at each photo. You then see how often it agrees with the examiners. "
    "Nobody's reading is changed."
)
NO_REFERENCE = (
    "To see how good it is, examiners must first grade the photos. Meanwhile, press "
    "“{show_answer}” to see what it says."
)
NO_MODEL = (
    "Teach one from your own photos under Train. Or, to test somebody else's, open "
    "“Add a model's answers”."
)
KEYS = KeyGroup(
    "Detect",
    {
        "Left Right": "The photo before, or the next.",
        "H": "Hide or show the outlines.",
        "Esc": "Back to the results.",
    },
)
SHIPPED_METHODS = {
    "network": "Trained network",
    "threshold": "Published threshold method",
}
"""Their titles, by their names in a protocol."""


class DetectStep(Step):
    """Chooses a model, scores it, and shows its answer for each photo."""

    back_label = "Back to the results"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._waiting = WaitingNotice(self)
        self._photos: list[Photo] = []
        self._model: Model | None = None
        # Seeing an answer ends an examiner's blindness, so none is shown unasked.
        self._answers_wanted = False

        self.model = ModelChooser(workspace)
        self.model.changed.connect(self._reload)
        self.method = QComboBox(toolTip=METHOD_TIP)
        self.method.activated.connect(self._choose_method)
        self._method_part = column(heading("The detector"), self.method)
        self._about = quiet_label()
        self._detect_all_in_dock = self._detect_all_button()
        self.by = drop_down()
        self.by.setToolTip(BY_TIP)
        self.by.activated.connect(self._return_to_results)
        self.photo = drop_down()
        self.photo.activated.connect(lambda: self._show_photo())
        self._answer = text_label(style="font-weight: bold;")
        self._hide_outlines = HideOutlines(workspace.canvas, DETECTION_LAYER)
        self._colours = QLabel(wordWrap=True)
        self._legend = column(self._colours, self._hide_outlines)
        self.results = ResultsView()
        self.wide.add(self.results)
        self.results.chosen.connect(partial(open_in_review, workspace))
        self.comparison = ComparisonForm()
        self.comparison.asked.connect(self._compare)
        self.importer = ModelImportForm(workspace)
        self.importer.imported.connect(self._show_model)
        self._leave_comparison = button(self.back_label, self._return_to_results)

        self._one_photo_part = column(
            heading("One photo at a time"),
            self._make_photo_chooser(),
            button(self._show_answer_label, self._show_answers, tip=DETECT_ONE_TIP),
        )
        self._model_controls = column(
            self.model,
            self._method_part,
            self._about,
            self._detect_all_in_dock,
            self.by,
            self._one_photo_part,
            self._answer,
            self._legend,
        )
        self._model_controls.hide()
        bind_keys(self._model_controls, "Escape", self.back_to_overview)
        self.stack(
            self._model_controls,
            CollapsibleSection("Compare two models or examiners", self.comparison),
            self._leave_comparison,
            CollapsibleSection("Add a model's answers", self.importer),
        )

    @property
    def _show_answer_label(self) -> str:
        if self.study.scale.has_caries_tools:
            return "Detect this photo"
        return "Show its answer on this photo"

    def _detect_all_button(self) -> QWidget:
        return button(
            "Detect all photos", self._detect_all, primary=True, tip=DETECT_ALL_TIP
        )

    def _make_photo_chooser(self) -> QWidget:
        back = self._make_arrow("‹", "Left", -1, "The photo before (←)")
        forward = self._make_arrow("›", "Right", 1, "The next photo (→)")
        chooser = row(back, self.photo, forward, key_sheet_button(self, lambda: [KEYS]))
        chooser.layout().setStretchFactor(self.photo, 1)
        return chooser

    def _make_arrow(self, sign: str, key: str, step: int, tip: str) -> QWidget:
        arrow = button(sign, partial(self._step_through_photos, step), tip=tip)
        arrow.setFixedWidth(36)
        bind_keys(arrow, key, arrow.click, repeat=True)
        return arrow

    def enter(self) -> None:
        self._hide_answer()
        if not self.workspace.people_looking.names:
            self._answers_wanted = False  # whoever asked for them may have gone
        self._reload()

    def leave(self) -> bool:
        self.tasks.cancel("detection")
        self.tasks.cancel("scores")
        return True

    def back_to_overview(self) -> None:
        self.tasks.cancel("detection")
        self.tasks.cancel("photo")
        self.workspace.canvas.blank(keep=[DETECTION_LAYER])  # a new layer is slow
        self._hide_answer()

    def _hide_answer(self) -> None:
        self._answer.hide()
        self._legend.hide()

    def _reload(self) -> None:
        self._leave_comparison.hide()
        self._waiting.begin("Looking for results…", "", try_again=self._reload)
        self.tasks.run(partial(load_choices, self.study), self._offer, key="scores")

    def _offer(self, choices: Choices) -> None:
        self._model = chosen_among(choices.models, chosen_model(self.study))
        self.model.offer(choices.models, self._model)
        self.comparison.offer(choices.models, choices.examiners, self._model)
        can_choose_another = bool(choices.problem) and self.study.scale.has_caries_tools
        self._model_controls.setVisible(self._model is not None or can_choose_another)
        self._list_methods(choices)
        if self._model is None:
            self._waiting.end()
            self._method_part.show()
            if choices.problem:
                self.show_notice("The study's model cannot be used", choices.problem)
            else:
                self.show_notice("This study has no model yet", NO_MODEL)
            return
        is_detector = self._model.name == STUDYS_DETECTOR
        self._method_part.setVisible(is_detector)
        self._detect_all_in_dock.setVisible(is_detector)
        set_text_or_hide(self._about, self._model.about)
        self._list_columns(choices.columns)
        self._list_photos(choices.photos)
        self._refresh_results()
        if self.workspace.canvas.shows_photo:
            self._show_photo()

    def _show_model(self, name: str) -> None:
        choose_model(self.study, name)
        if self.isVisible():  # the user may have gone to another step
            self._return_to_results()

    def _return_to_results(self) -> None:
        self.back_to_overview()
        self._reload()

    def _refresh_results(self, *, may_detect: bool = False) -> None:
        model = self._model
        assert model is not None
        self._waiting.begin(f"Scoring {model.title}…", "", try_again=self._reload)
        by = self.by.currentData()
        load = partial(load_results, model, by=by, may_detect=may_detect)
        self.tasks.run(load, partial(self._show_results, model), key="scores")

    def _show_results(self, model: Model, results: DetectionResults) -> Iterator[None]:
        self._waiting.end()
        self.report_done(results.photos > 0 and not results.undetected)
        what_it_does = WHAT_IT_DOES.format(model=model.heading)
        if results.page is not None:
            self.show_wide(self.results)
            yield from self.results.present(results.page)
        elif not results.photos:
            words = f"Once it has some, you can test {model.title} here."
            self.show_notice("This study has no photos yet", words)
        elif results.why_unscored is not None:
            advice = NO_REFERENCE.format(show_answer=self._show_answer_label)
            words = f"{advice}\n\n{results.why_unscored}"
            self.show_notice(
                f"There is nothing to compare {model.title} with yet", words
            )
        elif results.undetected == results.photos:
            title = "Nothing has been detected yet"
            self.show_notice(title, what_it_does, self._detect_all_button())
        else:
            photos = count(results.photos, "photo")
            title = f"Still to detect: {results.undetected:,} of {photos}"
            self.show_notice(title, what_it_does, self._detect_all_button())

    def _compare(self, first: str, second: str) -> None:
        self.back_to_overview()
        self._leave_comparison.setVisible(self._model is not None)
        self._waiting.begin(
            "Comparing…", "", try_again=partial(self._compare, first, second)
        )
        load = partial(load_comparison, self.study, first, second)
        self.tasks.run(load, self._show_comparison, key="scores")

    def _show_comparison(self, page: DrawnPage) -> Iterator[None]:
        self._waiting.end()
        self.show_wide(self.results)
        yield from self.results.present(page)

    def _list_methods(self, choices: Choices) -> None:
        """Fill the list of methods. Each carries its name, or a tuned model's key."""
        self.method.clear()
        for name, title in SHIPPED_METHODS.items():
            self.method.addItem(title, name)
        for key, tuning in choices.tuned.items():
            made = tuning.made.astimezone()
            self.method.addItem(f"Fine-tuned {made:%d %b %Y, %H:%M}", key)

        protocol = self.study.protocol
        uses_tuned_model = protocol.detector == "network" and protocol.tuned_model
        current = protocol.tuned_model if uses_tuned_model else protocol.detector
        self.method.setCurrentIndex(self.method.findData(current))

    def _choose_method(self) -> None:
        chosen = self.method.currentData()
        if chosen in SHIPPED_METHODS:
            settings = {"detector": chosen, "tuned_model": None}
        else:
            settings = {"detector": "network", "tuned_model": chosen}
        self.workspace.change_protocol(settings, self._after_choosing_method)

    def _after_choosing_method(self, changed: bool) -> None:
        if changed:
            self.tasks.cancel("all detections")
        self._reload()  # which puts the old choice back, if it still holds

    def _list_columns(self, columns: list[str]) -> None:
        earlier = self.by.currentData()
        self.by.clear()
        self.by.addItem("Results for all photos together", None)
        for name in columns:
            self.by.addItem(f"Results by {name}", name)
        self.by.setCurrentIndex(max(self.by.findData(earlier), 0))
        self.by.setVisible(bool(columns))

    def _list_photos(self, photos: list[Photo]) -> None:
        self._photos = photos
        self._one_photo_part.setEnabled(bool(photos))
        self._detect_all_in_dock.setEnabled(bool(photos))
        position = max(self.photo.currentIndex(), 0)
        self.photo.clear()
        self.photo.addItems([photo.name for photo in photos])
        self.photo.setCurrentIndex(min(position, len(photos) - 1))

    def _step_through_photos(self, step: int) -> None:
        if not self._photos:
            return
        position = (self.photo.currentIndex() + step) % len(self._photos)
        self.photo.setCurrentIndex(position)
        self._show_photo()

    def _show_answers(self) -> None:
        self._answers_wanted = True
        self._show_photo()

    def _detect_all(self) -> None:
        model = self._model
        if model is None:
            return
        self.back_to_overview()
        self._leave_comparison.hide()
        self.tasks.cancel("scores")
        self._waiting.begin(
            "Detecting…",
            "You can work in another step meanwhile. If you cancel, what is done so "
            "far is kept.",
            try_again=self._detect_all,
        )
        self.tasks.run(
            lambda progress: model.answers(self.study.cases(), progress),
            partial(self._report_answers, model),
            key="all detections",
        )

    def _report_answers(self, model: Model, answers: ModelAnswers[Answer]) -> None:
        # The user may have gone to another step, or to another model.
        if self.isVisible() and self._model and self._model.name == model.name:
            self._refresh_results(may_detect=True)
        problems = list(answers.unreadable.values())
        if problems:
            photos = count(len(problems), "photo")
            self.tasks.show_error(f"{photos} could not be read. {problems[0]}")
        else:
            photos = count(len(answers.by_photo), "photo")
            self.tasks.show_message(f"{model.heading} has looked at {photos}.")

    def _show_photo(self) -> None:
        """Show the chosen photo, with the model's answer if answers are wanted."""
        if self._answers_wanted and self._photos:
            self._answers_wanted = self.workspace.people_looking.ask()
        set_text_or_hide(
            self._answer, "" if self._photos else "This study has no photos yet."
        )
        if not self._photos or self._model is None:
            return
        photo = self._photos[self.photo.currentIndex()]
        if not self._answers_wanted:
            self._legend.hide()
            self.workspace.show(photo, reveals=None)
            return
        load = partial(answer_on, self._model, photo)
        self.tasks.run(load, partial(self._draw_answer, photo), key="detection")

    def _draw_answer(self, photo: Photo, answer: PhotoAnswer | str) -> None:
        if isinstance(answer, str):
            self.workspace.canvas.blank()
            self.tasks.show_error(answer)
            return

        def describe() -> None:
            set_text_or_hide(self._answer, answer.words)
            legend = [(colour, escape(name)) for colour, name in answer.legend]
            self._colours.setText(colour_legend(legend))
            self._legend.setVisible(bool(legend))
            self._hide_outlines.reset()

        self.workspace.show(
            photo, answer.overlays, reveals=answer.reveals, then=describe
        )
