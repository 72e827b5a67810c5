"""Writing mask files: 0 background, 1 tooth, 1 + grade for a lesion."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from napari_dental.core.outline import Outline
from napari_dental.core.scale import Scale
from napari_dental.errors import UserError
from napari_dental.formats.annotations.drawing import Exported, Files
from napari_dental.study.atomic import replacing

SUFFIXES = (".png", ".tif", ".tiff", ".bmp")
SCALE_KEY = "napari-dental scale"


def write_mask(
    path: Path,
    mask: Outline,
    scale: Scale | None,
    notes: Mapping[str, str] | None = None,
) -> None:
    """Write the values of `Marking.mask` as a PNG that records their scale, if known, and any `notes`."""
    with replacing(path) as file:
        file.write(_png(mask, scale, notes))


def write(photos: Iterable[Exported], scale: Scale) -> Files:
    for photo in photos:
        if mask := photo.marking.mask():
            yield f"{photo.stem}.png", _png(mask, scale)


def _png(
    mask: Outline, scale: Scale | None, notes: Mapping[str, str] | None = None
) -> bytes:
    if scale and mask.highest > len(scale.grades):
        raise UserError(
            f"A mask on the {scale.name} scale cannot hold the value {mask.highest}; erase it."
        )
    recorded = PngInfo()
    for key, note in {
        **(notes or {}),
        **({SCALE_KEY: scale.name} if scale else {}),
    }.items():
        recorded.add_text(key, note)
    # Grey, as OpenCV and imageio would give a palette's colours instead of its values.
    Image.fromarray(mask.to_array()).save(
        content := io.BytesIO(), "PNG", pnginfo=recorded, compress_level=3
    )
    return content.getvalue()
