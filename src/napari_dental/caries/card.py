"""What is kept beside a detector's weights: its calibration, and what it learnt from."""

from datetime import datetime
from pathlib import Path

import numpy as np

from napari_dental.core.estimate import Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count
from napari_dental.study.files import Damaged, read_record

SHIPPED = Path(__file__).parents[1] / "models" / "detector.onnx"
CAVEAT = "Trained on public intraoral photos; not validated against ICDAS or histology; may miss white spots."

Weights = tuple[float, float, float, float, float]


class Calibration(Frozen):
    """A multinomial regression from a tooth's four scores to sound, non-cavitated and cavitated."""

    weights: tuple[Weights, Weights, Weights] = (
        (1, 0, 0, 0, 0),
        (0, 1, 0, 0, 0),
        (0, 0, 1, 0, 0),
    )
    """The last of each row is the intercept."""
    crowding: float = 0
    """Added to the logit of sound for each doubling of the teeth in the photo: most of an arch is sound."""

    def probabilities(self, scores: np.ndarray, teeth: np.ndarray | int) -> np.ndarray:
        """For one tooth's scores, or for a row of them each."""
        weights = np.array(self.weights)
        logits = scores @ weights[:, :-1].T + weights[:, -1]
        logits[..., 0] += self.crowding * np.log2(teeth)
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        return odds / odds.sum(-1, keepdims=True)


class Tuning(Frozen):
    """How a study's own model was made from the shipped one."""

    made: datetime
    photos: tuple[str, ...]
    """The ids of those that it trained on."""
    units: tuple[str, ...]
    """Their patients, as `Photo.unit`."""
    losses: tuple[float, ...]
    judged_on: int
    """How many photos, all of other patients, gave the figures."""
    figures: dict[str, tuple[Estimate, Estimate]]
    """The shipped model's, then this one's."""

    @property
    def note(self) -> str:
        return (
            f"Judged on {count(self.judged_on, 'photo')} of other patients. A study that uses this model "
            f"leaves the {len(self.photos):,} that it was tuned on out of every result."
        )

    def table(self) -> tuple[list[str], list[tuple[str, Estimate, Estimate]]]:
        return ["", "Shipped", "Fine-tuned"], [
            (name, *pair) for name, pair in self.figures.items()
        ]


class Card(Frozen):
    sha256: str
    """Of the ONNX file, so that a half-copied one is never run."""
    side: int = 160
    """Of the view that it reads a tooth from, in pixels."""
    with_finder: bool = False
    """Whether the tooth finder's opinion of the lesions counts for half. A tuned model decides alone."""
    calibration: Calibration = Calibration()
    credit: str = (
        "Trained on Pawan Valluri's Dentalai Computer Vision Project (2023, CC BY 4.0)."
    )
    caveat: str = CAVEAT
    tuning: Tuning | None = None


def read_card(model: Path) -> Card:
    card = read_record(model.with_suffix(".json"), Card)
    if card is None:
        raise Damaged(model.with_suffix(".json"))
    return card
