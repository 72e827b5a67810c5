"""The results that a study already holds."""

from typing import TYPE_CHECKING, NamedTuple

from napari_dental.caries.evaluation import Evaluation
from napari_dental.metrics.predictions import Predictions

if TYPE_CHECKING:
    from napari_dental.learning.training import Training
    from napari_dental.networks.cnn_comparison import Cnn


class Stored(NamedTuple):
    evaluation: Evaluation
    training: "Training | None"
    cnns: "dict[str, Cnn]"

    @property
    def matrices(self) -> dict[str, Predictions]:
        """By title. None holds a prediction for a patient that its model was trained on."""
        classifiers = self.training.matrices if self.training else {}
        networks = {
            f"{cnn.title}, test teeth": cnn.test.predictions
            for cnn in self.cnns.values()
        }
        return self.evaluation.matrices | classifiers | networks


def look_up(evaluation: Evaluation | str) -> Stored | str:
    """Passes on the reason why there is no evaluation. Not for the GUI thread."""
    if isinstance(evaluation, str):
        return evaluation
    if not evaluation.study.kind.has_outlines:
        return Stored(evaluation, None, {})
    from napari_dental.learning.training import stored_training
    from napari_dental.networks.cnn_comparison import stored_cnns

    return Stored(evaluation, stored_training(evaluation), stored_cnns(evaluation))
