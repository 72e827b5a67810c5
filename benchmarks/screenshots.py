"""Takes the tutorial's pictures again, of the synthetic sample.

python benchmarks/screenshots.py
"""

import tempfile
from pathlib import Path

import napari
import numpy as np
from PIL import Image
from qtpy.QtCore import QSettings, Qt
from window import Timed

from napari_dental.sample import make_sample


def take(name):
    user.screenshot(path := Path(__file__).parents[1] / "docs/images" / f"{name}.png")
    Image.open(path).convert("RGB").save(path.with_suffix(".webp"), quality=85)
    path.unlink()


with tempfile.TemporaryDirectory() as folder:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    user, study = (
        Timed(napari.Viewer(), None),
        make_sample(Path(folder, "Sample study")),
    )
    user.open(study)
    take("study")

    reading_form = user.sign_in("Simulated E")
    while (
        known := study.readings.get(
            "Simulated A", reading_form.loaded_photo.open_reading.photo.id
        )
    ).grade != 5:
        user.key(Qt.Key.Key_Right)
    user.key("5")
    middle = np.argwhere(known.lesions.to_array()).mean(0)
    user.drag(np.subtract(middle, (0, 6)), np.add(middle, (0, 6)))
    take("annotate")
    user.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)

    user.press("3 Agreement")
    take("agreement")
    user.click_cell(user.step.queue.table, len(user.step.queue.listed) - 1)
    take("panel")
    user.press("4 Detect")
    user.press("Detect all photos")
    take("detect")
    user.press("5 Train")
    user.press("Train and evaluate")
    take("train")
    user.press("6 Review")
    take("review")
    user.viewer.close()
