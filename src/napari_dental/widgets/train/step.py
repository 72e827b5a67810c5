"""What the Train steps of a study of teeth and of one of smiles share."""

from collections.abc import Callable, Iterator
from functools import partial

from napari_dental.progress import Progress
from napari_dental.study import Study
from napari_dental.widgets.common.results_view import ResultsView
from napari_dental.widgets.common.review_links import open_in_review
from napari_dental.widgets.common.step import Step
from napari_dental.widgets.common.workspace import Workspace
from napari_dental.widgets.train.pages import TrainingPage

LOADING_KEY = "stored"
TRAINING_KEY = "training"
NEEDS_A_REFERENCE = (
    "The computer learns from photos whose grade the examiners agree on, or the panel "
    "has decided."
)


class TrainStep(Step):
    """Shows in the wide area what has been trained on the study as it is now."""

    question = ""
    """What training answers. It is in view until there is a result."""
    how_to_start = ""

    def __init__(
        self, workspace: Workspace, load: Callable[[Study, Progress], TrainingPage]
    ) -> None:
        super().__init__(workspace)
        self._load_page = partial(load, self.study)
        self.page: TrainingPage | None = None
        self.results = ResultsView()
        self.wide.add(self.results)
        self.results.chosen.connect(partial(open_in_review, workspace))
        # Training may fail, or be cancelled.
        self.tasks.idle.connect(self._update_notice)

    def enter(self) -> None:
        self.page = None
        self.show_results()
        self.update_controls()
        if not self.tasks.running(TRAINING_KEY):
            self.reload()

    def leave(self) -> bool:
        self.tasks.cancel(LOADING_KEY)
        return True

    def reload(self) -> None:
        self.tasks.run(self._load_page, self._present, key=LOADING_KEY)

    def train(
        self,
        *stages: Callable[[Progress], object],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Run each stage in the background, and call `then` after the last.

        The page is shown anew after each, as a later one may take minutes, or fail.
        """
        stage, *later_stages = stages

        def train_and_draw(progress: Progress) -> TrainingPage:
            stage(progress)
            return self._load_page(progress)

        def trained(page: TrainingPage) -> Iterator[None]:
            self.tasks.cancel(LOADING_KEY)
            yield from self._present(page)
            self.show_results()
            if later_stages:
                self.train(*later_stages, then=then)
            else:
                then()

        self.tasks.show_message("")
        self.tasks.run(train_and_draw, trained, key=TRAINING_KEY)
        self._update_notice()

    def show_results(self) -> None:
        """Put the results in the wide area, or say why there are none."""
        if self.page and self.page.drawn:
            self.show_wide(self.results)
        elif self.tasks.running(TRAINING_KEY):
            self.show_notice(self.question, "It is learning now.")
        elif self.page is None:
            self.show_notice(self.question, "The answer will appear here.")
        elif self.page.photos:
            self.show_notice(self.question, f"{self.page.why_none} {self.how_to_start}")
        else:
            words = f"{NEEDS_A_REFERENCE}\n\n{self.page.why_none}"
            self.show_notice("Nothing to train on yet", words)

    @property
    def can_train(self) -> bool:
        """False once it is known that there is nothing to learn from."""
        return self.page is None or self.page.photos > 0

    def update_controls(self) -> None:
        """Called whenever `page` has changed."""

    def _update_notice(self) -> None:
        if self.wide.in_view is self.wide.notice:
            self.show_results()

    def _present(self, page: TrainingPage) -> Iterator[None]:
        self.page = page
        self.report_done(page.is_trained)
        self.update_controls()
        if self.wide.in_view in (self.wide.notice, self.results):
            self.show_results()
        if page.drawn:
            yield from self.results.present(page.drawn)
