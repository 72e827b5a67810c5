"""The job that makes the shipped detector from ImageNet's weights and the DentalAI training split."""

import hashlib
from pathlib import Path

import keras
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from napari_dental.caries.card import Calibration, Card
from napari_dental.caries.maps import Network
from napari_dental.caries.network import evidence_of
from napari_dental.caries.teeth import find_teeth
from napari_dental.learning import unet
from napari_dental.learning.scenes import dentalai_scene, dentalai_table, training_scenes, upper_faces
from napari_dental.learning.trainer import Phase, Trainer, share_cores
from napari_dental.learning.unet_export import to_onnx
from napari_dental.learning.views import Views
from napari_dental.learning.worker import Report
from napari_dental.study.files import write_file

# Steps; first and last learning rate; the close-ups' side; close-ups, frames and decoys in each step.
PHASES = [
    Phase(200, 1e-4, 3e-3, 128, 10, 4, 0),
    Phase(3400, 3e-3, 3e-3, 128, 10, 4, 0),
    Phase(200, 3e-3, 2.946e-3, 128, 12, 3, 0),
    Phase(1800, 2.9e-3, 2.36e-3, 128, 12, 3, 1),
    Phase(700, 2e-3, 1.51e-3, 128, 12, 2, 1),
    Phase(700, 1.4e-3, 5e-4, 128, 12, 2, 1),
    Phase(400, 7e-4, 5.137e-4, 160, 12, 2, 1),
    Phase(800, 5e-4, 0, 160, 12, 2, 1),
]
SEED = 0


def calibrate(model: bytes, teeth: Path) -> Calibration:
    """Fit the class probabilities to the validation teeth, staying near the network's own logits."""
    network, scores, classes = Network(model), [], []
    for path in dentalai_table(teeth, "validation").path:
        scene = dentalai_scene(path)
        for close_up in find_teeth(network, scene.photo)[:1]:
            scores.append([*evidence_of(close_up).scores, 1])
            classes.append(scene.lesions.max())
    own = np.array(Calibration().weights)

    def cost(flat: np.ndarray) -> float:
        weights = flat.reshape(own.shape)
        chances = log_softmax(scores @ weights.T, axis=1)[np.arange(len(classes)), classes]
        return float(np.square(weights - own)[:, :-1].sum() * 5 - chances.sum())

    return Calibration(weights=minimize(cost, own.ravel()).x.reshape(own.shape).round(4).tolist())


def train(data: str, out: str, report: Report) -> None:
    """Write detector.onnx and detector.json into `out`, going on from the checkpoint there, if any."""
    share_cores()
    keras.utils.set_random_seed(SEED)
    teeth, folder = Path(data, "dentalai/teeth"), Path(out)
    views = Views(training_scenes(Path(data, "dentalai")), upper_faces(Path(data, "faces")))
    trainer = Trainer(unet.from_imagenet(), views, SEED)
    trainer.run_in(folder, PHASES, report)
    model = to_onnx(trainer.settle()).SerializeToString()
    card = Card(sha256=hashlib.sha256(model).hexdigest(), calibration=calibrate(model, teeth))
    write_file(folder, folder / "detector.onnx", model)
    write_file(folder, folder / "detector.json", card.model_dump_json(indent=1, exclude_none=True).encode())
