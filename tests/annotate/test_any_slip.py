"""Whatever is pressed in napari, each reading is what was painted on its photo."""

import random
import re
import string

import numpy as np
import pytest
from napari.utils.colormaps.standardize_color import transform_color
from scipy import ndimage
from slips import layer_slips, napari_keys, press_key
from studies import SHAPE, make_study

TOOLS = {
    "B": "brush",
    "E": "eraser",
    "P": "polygon",
    "G": "regrade",
    "D": "delete",
    "F": "fill",
    "Z": "move",
    "M": "move",
}
SEED = 1
PHOTO_KEYS = ["Left", "Right", "Return", "X"]


class Painter:
    """What docs/annotating.md says each key and stroke does, with no napari in it."""

    def __init__(self, photos, grades):
        self.pictures = np.zeros((photos, 2, *SHAPE), np.uint8)  # lesions, tooth
        self.grades = grades
        self.tool = "brush"
        self.grade = 1
        self.turn_to(0)

    def turn_to(self, photo, given_grade=None):
        self.photo = photo
        self.grade = self.pictures[photo, 0].max() or given_grade or self.grade
        if self.tool == "regrade":
            self.tool = "brush"
        self.on_tooth = False
        self.hidden = False
        self.done = ([], [])
        self.undone = ([], [])

    @property
    def picture(self):
        return self.pictures[self.photo, int(self.on_tooth)]

    @property
    def label(self):
        return 1 if self.on_tooth else self.grade

    def press(self, key):
        done = self.done[self.on_tooth]
        undone = self.undone[self.on_tooth]
        if key == "H":
            self.hidden = not self.hidden
            return
        if key in TOOLS:
            self.tool = TOOLS[key]
        elif key == "T":
            self.on_tooth = not self.on_tooth
        elif key.isdigit() and 1 <= int(key) <= self.grades:
            self.grade = int(key)
            self.on_tooth = False
            if self.tool in ("eraser", "delete", "move"):
                self.tool = "brush"
        elif key == "Ctrl+Z":
            self._step(done, undone)
        elif key in ("Ctrl+Y", "Ctrl+Shift+Z"):
            self._step(undone, done)
        else:
            return
        self.hidden = False

    def paint(self, region, label):
        if not self.hidden and (self.picture[region] != label).any():
            self.done[self.on_tooth].append(self.picture.copy())
            self.undone[self.on_tooth].clear()
            self.picture[region] = label

    def _step(self, source, target):
        if source:
            target.append(self.picture.copy())
            self.picture[:] = source.pop()


def use_the_mouse(user, painter, chance):
    """Work with the tool in hand, on the screen and in the model."""
    top = chance.randrange(10, 70)
    left = chance.randrange(10, 90)
    right = left + chance.randrange(8, 30)
    region = np.zeros(SHAPE, bool)
    marked = np.argwhere(painter.picture)
    if painter.tool in ("brush", "eraser"):
        width = user.viewer.layers[
            "tooth" if painter.on_tooth else "lesions"
        ].brush_size
        user.drag((top, left), (top, right))
        region[top, left : right + 1] = True
        stroke = ndimage.distance_transform_edt(~region) <= width // 2 + 0.5
        painter.paint(stroke, painter.label if painter.tool == "brush" else 0)
    elif painter.tool == "polygon" and not painter.hidden:
        for corner in ((top, left), (top, right), (top + 9, right), (top + 9, left)):
            user.drag(corner)
        press_key(user, "Return")
        region[top : top + 10, left : right + 1] = True
        painter.paint(region, painter.label)
    elif painter.tool in ("regrade", "delete", "fill") and len(marked):
        point = tuple(marked[chance.randrange(len(marked))])
        user.drag(point)
        alike = painter.picture == painter.picture[point]
        lesions, _ = ndimage.label(alike, np.ones((3, 3)))
        label = 0 if painter.tool == "delete" else painter.label
        painter.paint(lesions == lesions[point], label)
    elif painter.tool == "move":
        user.drag((top, left), (top + 5, right))


def check_the_screen(user, study, photo, painter):
    """The photo is in plain view, under its own paint in the legend's colours."""
    layers = user.viewer.layers
    in_view = [layer.name for layer in layers if layer.visible]
    assert in_view[0] == "photo"
    assert set(in_view) <= {"photo", "lesions", "tooth"}
    assert np.array_equal(layers["photo"].data[0], study.photos.pixels(photo))
    assert np.allclose(layers["photo"].data_to_world((50, 70)), (50, 70))
    assert np.array_equal(layers["lesions"].data, painter.pictures[painter.photo, 0])
    for grade, colour in study.scale.colours.items():
        assert np.allclose(layers["lesions"].get_color(grade), transform_color(colour))


@pytest.mark.parametrize(("half", "scale"), [(0, "icdas"), (1, "merged")])
def test_each_saved_reading_is_what_was_painted_on_that_photo(
    user, tmp_path, half, scale
):
    """The two runs share every key and every slip between them."""
    chance = random.Random(SEED)
    user.window.resize(1000, 600)  # drawing in software takes most of the time
    study = make_study(tmp_path, photos=4, scale=scale)
    user.open(study)
    reading_form = user.sign_in("Ana")
    photos = reading_form.worklist.photos
    painter = Painter(len(photos), len(study.scale.colours))
    slips = layer_slips()
    keys = {*napari_keys(user), *string.digits, *string.ascii_uppercase}
    keys -= {"N"}  # what follows it is typed into the note
    assert {"7", "Ctrl+T", "Ctrl+Alt+T", "Ctrl+Delete"} <= keys
    acts = [*sorted(keys), *slips]
    chance.shuffle(acts)
    acts = [*acts[half::2], *PHOTO_KEYS, *"12B" * 2]
    chance.shuffle(acts)

    user.canvas.setFocus()
    for act in acts:
        print(act, painter.tool)  # pytest shows the way to a failure
        photo_before = reading_form.loaded_photo
        if act in slips:
            slips[act](user.viewer)
            user.wait()
        else:
            press_key(user, act)
            painter.press(act)
        if reading_form.loaded_photo is not photo_before:
            position = int(re.search(r"Photo (\d+) of", user.reads())[1]) - 1
            stored = study.readings.get("Ana", photos[position].id)
            painter.turn_to(position, stored.grade if stored else None)
        if act in slips or chance.random() < 0.4:
            press_key(user, "R")  # all of the photo within reach
            use_the_mouse(user, painter, chance)
        check_the_screen(user, study, photos[painter.photo], painter)

    user.press("1 Study")
    assert np.count_nonzero(painter.pictures[:, 0].any(axis=(1, 2))) >= 2
    for photo, (lesions, tooth) in zip(photos, painter.pictures, strict=True):
        reading = study.readings.get("Ana", photo.id)
        for part, painted in (("lesions", lesions), ("tooth", tooth)):
            saved = getattr(reading, part, None)
            assert np.array_equal(saved.to_array() if saved else 0 * painted, painted)
        if reading and reading.status == "done":
            assert reading.grade == lesions.max()
