"""Times reopening Agreement and Train at 600 photos. It needs a display.

python benchmarks/reopening.py FOLDER

The first run builds a study in FOLDER, trains on it and draws its pages. Run it again
for the times after a restart.
"""

import sys
import time
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from napari_dental.core.outline import Outline
from napari_dental.study import Protocol, Reading, Study

PHOTOS = 600
EXAMINERS = ("Simulated A", "Simulated B", "Simulated C", "Simulated D")
SHAPE = (384, 512)
SECONDS_IN_STUDY_STEP = 5  # about as long as a user takes to choose the next step


def ellipse(radii, label=1):
    labels = np.zeros(SHAPE, np.uint8)
    cv2.ellipse(labels, (256, 192), [int(each) for each in radii], 0, 0, 360, label, -1)
    return labels


def build(folder):
    study = Study.create(folder / "study", Protocol(detector="threshold"))
    random = np.random.default_rng(0)
    tooth = ellipse((170, 150))
    for number in range(PHOTOS):
        grade = (0, 2, 5)[number % 3]
        radii = random.integers(8, 25, 2) + 5 * grade
        grey = tooth * random.integers(150, 165, SHAPE, np.uint8)
        grey[ellipse(radii, grade) > 0] = 12
        path = folder / f"tooth {number}.jpg"
        Image.fromarray(grey).convert("RGB").save(path)
        photo = study.photos.add(path, patient=str(number // 2))
        for examiner in EXAMINERS:
            given = grade + int(random.random() < 0.1)
            lesions = ellipse(radii + random.integers(-3, 4, 2), given)
            reading = Reading(
                examiner=examiner,
                status="done",
                grade=given,
                lesions=Outline.from_array(lesions),
                tooth=Outline.from_array(tooth),
            )
            study.readings.save(photo.id, reading, replacing=None)


def wait_until(is_done):
    """The seconds that it took, and the longest that the window went unanswered."""
    from qtpy.QtCore import QEventLoop, QTimer

    ticks = [time.perf_counter()]
    loop = QEventLoop()

    def tick():
        ticks.append(time.perf_counter())
        if is_done():
            loop.quit()

    timer = QTimer(interval=5)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    pause = max(later - earlier for earlier, later in pairwise(ticks))
    return ticks[-1] - ticks[0], pause


def time_step(dock, name):
    from napari_dental.widgets.common.figure_view import FigureView

    earlier_step = dock.step

    def shows_a_figure():
        figure = dock.step.wide.findChild(FigureView)
        return dock.step is not earlier_step and figure and figure.isVisible()

    started = time.perf_counter()
    dock.go(name)
    click = time.perf_counter() - started
    seconds, pause = wait_until(lambda: shows_a_figure() or not dock.tasks.busy)
    rest, later_pause = wait_until(lambda: not dock.tasks.busy)
    print(
        f"{name}: in view after {click + seconds:.2f} s, idle {rest:.2f} s later, "
        f"longest pause {1000 * max(click, pause, later_pause):.0f} ms"
    )


def main(folder):
    import napari
    from qtpy.QtCore import QSettings

    from napari_dental.widgets.dock import Dock

    is_new = not (folder / "study").exists()
    if is_new:
        build(folder)
        from napari_dental.caries.evaluation import evaluate
        from napari_dental.learning.training import train

        train(evaluate(Study(folder / "study")))
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder)
    )
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    dock = Dock(viewer)
    dock.freeze_garbage()
    viewer.window.add_dock_widget(dock)
    dock.open(Study(folder / "study"))
    chosen_at = time.perf_counter() + SECONDS_IN_STUDY_STEP
    wait_until(lambda: not dock.tasks.busy and time.perf_counter() > chosen_at)
    for name in ("Agreement", "Train", "Agreement", "Train"):
        time_step(dock, name)
    viewer.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
