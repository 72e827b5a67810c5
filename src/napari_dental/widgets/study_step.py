"""Step 1: who has read what."""

from napari_dental.widgets.controls import heading
from napari_dental.widgets.step import Step
from napari_dental.widgets.workspace import Workspace


class StudyStep(Step):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.stack(heading(self.study.folder.name))
