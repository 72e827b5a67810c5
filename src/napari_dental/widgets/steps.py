"""The steps of the dock. To add one, write a `Step` and list it in `STEPS`."""

import pkgutil
from dataclasses import dataclass

from napari_dental.core.study_kind import CARIES, SMILE, StudyKind
from napari_dental.widgets.common.step import Step


@dataclass(frozen=True)
class StepEntry:
    """One step, as the dock knows it before its page is made."""

    name: str
    class_path: str
    """As "module:Class". It is imported on first use, so the dock opens at once."""
    only_for: StudyKind | None = None

    def import_class(self) -> type[Step]:
        """This can take a second."""
        return pkgutil.resolve_name(self.class_path)


FIRST_STEP = StepEntry("Study", "napari_dental.widgets.study.step:StudyStep")
STEPS = (
    FIRST_STEP,
    StepEntry("Annotate", "napari_dental.widgets.annotate.step:AnnotateStep", CARIES),
    StepEntry("Crop", "napari_dental.widgets.crop.step:CropStep", SMILE),
    StepEntry("Label", "napari_dental.widgets.label.step:LabelStep", SMILE),
    StepEntry("Agreement", "napari_dental.widgets.agreement.step:AgreementStep"),
    StepEntry("Detect", "napari_dental.widgets.detect.step:DetectStep", CARIES),
    StepEntry(
        "Train", "napari_dental.widgets.train.caries_step:CariesTrainStep", CARIES
    ),
    StepEntry("Train", "napari_dental.widgets.train.smile_step:SmileTrainStep", SMILE),
    StepEntry("Review", "napari_dental.widgets.review.step:ReviewStep"),
)


def steps_for(kind: StudyKind) -> dict[str, StepEntry]:
    """The steps of one kind of study, by name and in order."""
    return {step.name: step for step in STEPS if step.only_for in (None, kind)}
