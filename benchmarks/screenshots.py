"""Takes the tutorial's pictures again, of the synthetic sample.

python benchmarks/screenshots.py
"""

import tempfile
from pathlib import Path

import cv2
import napari
from PIL import Image
from qtpy.QtCore import QSettings, Qt
from window import USUAL_LIMIT, Timed

from napari_dental.sample import make_sample

IMAGES = Path(__file__).parents[1] / "docs/images"
UNTIL_SAVED = 2000  # milliseconds


def take(user, name):
    path = IMAGES / f"{name}.png"
    user.screenshot(path)
    Image.open(path).convert("RGB").save(path.with_suffix(".webp"), quality=85)
    path.unlink()


def picture_the_results(user):
    user.press("3 Agreement")
    take(user, "agreement")
    user.click_cell(user.step.queue.table, len(user.step.queue.listed) - 1)
    take(user, "panel")
    user.press("4 Detect")
    user.press("Detect all photos")
    take(user, "detect")
    user.press("5 Train")
    user.press("Train and evaluate")
    take(user, "train")
    user.press("6 Review")
    take(user, "review")


def picture_a_reading(user, study):
    """Page to a cavity, and draw a polygon round it."""
    form = user.sign_in("Simulated E")
    while True:
        photo = form.loaded_photo.open_reading.photo
        known = study.readings.get("Simulated A", photo.id)
        if known.grade == 5:
            break
        user.key(Qt.Key.Key_Right)
    cavity = (known.lesions.to_array() == 5).astype("uint8")
    edges, _ = cv2.findContours(cavity, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    corners = cv2.approxPolyDP(max(edges, key=len), epsilon=2, closed=True)
    user.key("5")
    user.key("P")
    for x, y in corners[:, 0]:
        user.drag((y, x))
    user.key(Qt.Key.Key_Return)
    user.qtbot.wait(UNTIL_SAVED)
    take(user, "annotate")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        user = Timed(napari.Viewer(), None, USUAL_LIMIT)
        study = make_sample(Path(folder, "Sample study"))
        user.open(study)
        take(user, "study")
        picture_the_results(user)
        picture_a_reading(user, study)  # last, as a fifth examiner changes the advice
        user.viewer.close()
