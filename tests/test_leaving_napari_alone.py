"""Inside somebody's own napari, the plugin changes nothing for good."""

import gc

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from studies import make_study, square

from napari_dental.widgets.contributions import get_reader

COLOUR = np.random.default_rng(0).integers(0, 255, (20, 30, 3), np.uint8)
DEEP = COLOUR.astype(np.uint16) * 200
PAGES = [Image.fromarray(COLOUR), Image.fromarray(255 - COLOUR)]
NOT_PHOTOS = {
    "stack.tif": lambda path: tifffile.imwrite(path, np.zeros((5, 20, 30), np.uint16)),
    "pages.tif": lambda path: PAGES[0].save(path, save_all=True, append_images=PAGES),
    "film.png": lambda path: PAGES[0].save(path, save_all=True, append_images=PAGES),
    "deep.tif": lambda path: tifffile.imwrite(path, DEEP, photometric="rgb"),
    "deep.png": lambda path: cv2.imwrite(str(path), DEEP),
    "float.tif": lambda path: tifffile.imwrite(path, np.zeros((20, 30))),
    "mask.png": lambda path: PAGES[0].convert("P").save(path),
    "grey.png": lambda path: PAGES[0].convert("L").save(path),
    "empty.jpg": lambda path: path.touch(),
}


@pytest.mark.parametrize("name", NOT_PHOTOS)
def test_the_reader_declines_what_is_not_a_photo(tmp_path, name):
    NOT_PHOTOS[name](tmp_path / name)
    assert get_reader(str(tmp_path / name)) is None


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "webp"])
def test_the_reader_takes_a_photo(tmp_path, suffix):
    path = str(tmp_path / f"photo.{suffix}")
    PAGES[0].save(path)
    ((pixels, _, _),) = get_reader(path)(path)
    assert pixels.shape == COLOUR.shape


@pytest.mark.parametrize("ending", ["signing out", "hiding", "closing"])
def test_other_layers_the_view_and_the_keys_come_back(user, tmp_path, ending):
    viewer = user.viewer
    stack = viewer.add_image(np.zeros((5, 40, 60), np.uint16), name="photo")
    unseen = viewer.add_points(name="unseen", visible=False)
    mine = viewer.add_labels(square().to_array(), name="lesions", translate=(3, 3))
    viewer.dims.order = (0, 2, 1)
    viewer.canvas.grid.enabled = True
    viewer.scene.camera.orientation2d = ("up", "right")
    frozen = gc.get_freeze_count()

    study = make_study(tmp_path)
    user.open(study)
    photo = user.sign_in("Ana").worklist.photos[0]
    assert not stack.visible
    assert not mine.visible
    user.drag((20, 20), (20, 40))
    assert gc.get_freeze_count() == frozen
    if ending == "signing out":
        user.press("Change")
    elif ending == "hiding":
        user.dock.parent().hide()
    else:
        viewer.window.remove_dock_widget(user.dock)
    user.qtbot.waitUntil(lambda: stack.visible)

    assert tuple(study.readings.get("Ana", photo.id).lesions.box) == (19, 19, 22, 42)
    assert [layer for layer in viewer.layers if layer.visible] == [stack, mine]
    assert unseen in viewer.layers
    assert (viewer.dims.order, viewer.canvas.grid.enabled) == ((0, 2, 1), True)
    assert viewer.scene.camera.orientation2d == ("up", "right")
    assert np.array_equal(mine.data, square().to_array())
    assert tuple(mine.translate) == (3, 3)
    user.qtbot.keyClick(user.canvas, "7")
    assert mine.mode == "transform"
