"""Click to outline with simulated clicks, beside a colour wand; and how soon a click is
drawn.

python benchmarks/clicks.py [test|validation] [speed]

The first click is in the middle of each carious tooth's largest lesion, and each
further one in the middle of the largest error. The wand's tolerance is the best one for
the very teeth that it is scored on.
"""

import os
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from napari_dental import outline_lesion
from napari_dental.core.estimate import Bootstrap
from napari_dental.networks.recipes.training_data import dentalai_scene, dentalai_table


def largest(mask):
    count, regions, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return regions == 1 + stats[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else mask


def middle(region):
    depth = cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 5)[
        1:-1, 1:-1
    ]
    return np.unravel_index(depth.argmax(), depth.shape)


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def clicked(photo, lesion, clicks=3):
    inside, outside, scores = [middle(lesion)], [], []
    for _ in range(clicks):
        found = outline_lesion(photo, inside, outside)
        scores.append(dice(found, lesion))
        missed, extra = largest(lesion & ~found), largest(found & ~lesion)
        if missed.sum() >= extra.sum() and missed.any():
            inside.append(middle(missed))
        elif extra.any():
            outside.append(middle(extra))
    return scores


def wand(photo, lesion, tolerance):
    colours, click = (
        cv2.cvtColor(cv2.GaussianBlur(photo, (5, 5), 0), cv2.COLOR_RGB2LAB),
        middle(lesion),
    )
    alike = np.linalg.norm(colours.astype(float) - colours[click], axis=-1) <= tolerance
    _, regions = cv2.connectedComponents(alike.astype(np.uint8))
    return dice(regions == regions[click], lesion)


def accuracy(part):
    table = dentalai_table(
        Path(os.environ["NAPARI_DENTAL_DATA"]) / "dentalai/teeth", part
    )
    table = table[table["class"] != "sound"]
    teeth = [
        (scene.photo, largest(scene.lesions > 0))
        for scene in map(dentalai_scene, table.path)
    ]
    bootstrap = Bootstrap(list(table.patient), seed=0)
    for number, scores in enumerate(
        np.transpose([clicked(*tooth) for tooth in teeth]), 1
    ):
        print(
            f"Dice after click {number}, {len(teeth)} {part} teeth: "
            f"{bootstrap.mean(scores, ''):.3f}"
        )
    best = max(
        (
            [wand(*tooth, tolerance) for tooth in teeth]
            for tolerance in range(20, 90, 10)
        ),
        key=np.mean,
    )
    print(f"Colour wand, one click: {bootstrap.mean(best, ''):.3f}")


def speed():
    from bench import CACHE, QSettings, Qt, QTest, Window, make, pause, until
    from qtpy.QtCore import QPoint

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(CACHE))
    window, taken = Window(), []
    window.start(make("small", 12, 60), "Clicker")
    QTest.keyClick(window.canvas, Qt.Key.Key_C)
    pause(2)
    # when each frame reached the screen, once the outline had been computed
    frames = []
    window.canvas.frameSwapped.connect(
        lambda: window.dock.tasks.busy or frames.append(time.perf_counter())
    )
    for click in range(12):
        place = window.canvas.rect().center() + QPoint(
            8 * (click % 4), 6 * (click // 4)
        )
        QTest.mousePress(window.canvas, Qt.MouseButton.LeftButton, pos=place)
        pause(0.08)
        frames.clear()
        started = time.perf_counter()
        QTest.mouseRelease(window.canvas, Qt.MouseButton.LeftButton, pos=place)
        until(lambda: not window.dock.tasks.busy)
        until(lambda: frames)
        taken.append(1000 * (frames[0] - started))
        assert window.viewer.layers["proposal"].data.any()
        if click % 3 == 2:
            QTest.keyClick(window.canvas, Qt.Key.Key_Escape)
        pause(0.6)
    print(
        f"Click to drawn outline at 12 MP: median {np.median(taken):.0f} ms, slowest "
        f"{max(taken):.0f} ms"
    )
    window.viewer.close()


if __name__ == "__main__":
    for part in sys.argv[1:] or ["test", "speed"]:
        speed() if part == "speed" else accuracy(part)
