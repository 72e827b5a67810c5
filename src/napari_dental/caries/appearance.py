"""The colour and texture of a tooth's lesions, mostly relative to the enamel around them."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_dental.caries.cutout import Cutout
from napari_dental.core.outline import Outline

SIDE = 128


def appearance(path: Path, tooth: Outline, lesions: Outline) -> dict[str, list[float]]:
    """Ten numbers for colour and six for texture, which docs/classifiers.md defines."""
    pixels, (surface, lesion) = Cutout.of(path, [tooth, lesions], SIDE)
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2LAB)
    light, grown = (
        lab[..., 0],
        cv2.dilate(lesion.view(np.uint8), np.ones((7, 7), np.uint8)) > 0,
    )

    def within(values: NDArray[Any], region: NDArray[np.bool_]) -> NDArray[Any]:
        """A speck can vanish at this size, and a lesion can fill its tooth."""
        return (
            values[region]
            if region.any()
            else values.reshape(SIDE * SIDE, *values.shape[2:])
        )

    inside, enamel = (
        within(lab, lesion),
        np.median(within(lab, surface & ~grown), axis=0),
    )
    rim = grown & ~lesion
    slope = (
        cv2.magnitude(
            cv2.Sobel(light, cv2.CV_32F, 1, 0), cv2.Sobel(light, cv2.CV_32F, 0, 1)
        )
        / 8
    )
    grain = np.abs(light - cv2.GaussianBlur(light, (0, 0), 1.5))
    colour = [
        *inside.mean(0),
        *(inside.mean(0) - enamel),
        *(within(lab, rim).mean(0) - enamel),
        np.quantile(inside[:, 0], 0.1) - enamel[0],
    ]
    texture = [
        *inside.std(0),
        within(slope, lesion).mean(),
        within(slope, rim).mean(),
        within(grain, lesion).mean(),
    ]
    return {"colour": np.array(colour).tolist(), "texture": np.array(texture).tolist()}
