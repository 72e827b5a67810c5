"""What napari's File menu gets from the plugin: a reader, a writer and the sample."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari
import numpy as np
from qtpy.QtCore import QStandardPaths

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Outline
from napari_dental.core.scale import SCALES
from napari_dental.errors import UserError
from napari_dental.imaging import SUFFIXES, Pixels, read_photo
from napari_dental.imaging.decoding import open_image
from napari_dental.study import Study
from napari_dental.study.protocol import FILE
from napari_dental.widgets.common.canvas import COLOURS, photo_options, pyramid
from napari_dental.widgets.launch import dock_in

LayerData = tuple[Any, ...]
CAMERA_FORMATS = ("JPEG", "MPO", "HEIF")


def get_reader(path: str | list[str]) -> Callable[[Any], list[LayerData]] | None:
    paths = [Path(path)] if isinstance(path, str) else [Path(one) for one in path]
    folder = paths[0].parent if paths[0].name == FILE else paths[0]
    if (folder / FILE).is_file():
        return lambda _: _open_study(Study(folder))
    if all(_is_photo(path) for path in paths):
        return lambda _: [
            (read_photo(path), {"name": path.stem, "rgb": True}, "image")
            for path in paths
        ]
    return None


def open_sample() -> list[LayerData]:
    """Show one synthetic tooth at once, while the dock makes the rest."""
    from napari_dental.sample import SEED, make_sample
    from napari_dental.sample.teeth import draw_tooth

    if viewer := napari.current_viewer():
        cache = Path(
            QStandardPaths.writableLocation(
                QStandardPaths.StandardLocation.GenericCacheLocation
            )
        )
        dock = dock_in(viewer)
        dock.go("Study")  # away from any reading, over which the tooth must not appear
        dock.tasks.run(
            lambda progress: make_sample(
                cache / "napari-dental" / "synthetic sample", progress
            ),
            dock.open,
        )
    return [
        _photo(
            draw_tooth(np.random.default_rng(SEED), 3, molar=True).pixels,
            name="synthetic tooth",
        )
    ]


def write_mask(path: str, labels: Any, attributes: dict[str, Any]) -> list[str]:
    """Save a Labels layer as a mask file. A layer of graded lesions records its scale."""
    from napari_dental.formats.annotations import masks

    if labels.ndim != 2 or not 0 <= labels.min() <= labels.max() <= 255:
        raise UserError(
            f"{path} was not written: a mask is one flat picture with labels from 0 to 255."
        )
    outline, colours = (
        Outline.from_array(np.asarray(labels)),
        attributes.get("metadata", {}).get(COLOURS),
    )
    scale = next((scale for scale in SCALES.values() if scale.colours == colours), None)
    mask = Marking(lesions=outline).mask() if scale else outline
    masks.write_mask(out := Path(path).with_suffix(".png"), mask or outline, scale)
    return [str(out)]


def _is_photo(path: Path) -> bool:
    """Whether the file is one colour picture, of which opening it here loses nothing.

    Stacks, masks, transparency and 16-bit measurements are left to napari.
    """
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return False
    try:
        with open_image(path) as image:
            if image.format in CAMERA_FORMATS:
                return True
            if image.mode not in ("RGB", "CMYK"):
                return False
            # Pillow calls 16-bit colour "RGB" too; only how it unpacks it tells.
            has_16_bits = ";16" in str(getattr(image, "tile", ""))
            has_pages = getattr(image, "is_animated", False)
            return not has_16_bits and not has_pages
    except UserError:
        return False


def _open_study(study: Study) -> list[LayerData]:
    if viewer := napari.current_viewer():
        dock_in(viewer, study).open(study)
    first = study.cases()[:1]
    return [_photo(study.photos.pixels(photo)) for photo in first] or [(None,)]


def _photo(pixels: Pixels, **options: Any) -> LayerData:
    return pyramid(pixels), photo_options() | options, "image"
