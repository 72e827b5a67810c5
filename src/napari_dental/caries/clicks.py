"""Click to outline: the lesion, or the tooth, that an examiner has pointed at.

This model shares no trained weights with the detector, and knows nothing of grades. It only ever sees
small views around the clicks, so the photo's size does not matter.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

from napari_dental.caries.maps import around, box_of, longer_side
from napari_dental.core.outline import Box
from napari_dental.imaging import Pixels
from napari_dental.models.loading import load_network
from napari_dental.progress import THREADS

SIDE = 96
FAR = 1000.0
"""The distance to the nearest click when there is none."""

_POOL = ThreadPoolExecutor(THREADS)

Clicks = Sequence[ArrayLike]


class ProposedOutline(NamedTuple):
    region: NDArray[np.bool_]
    """The pixels of `box`, which lies within the photo."""
    box: Box


def outline_lesion(
    image: ArrayLike, inside: Clicks, outside: Clicks = ()
) -> NDArray[np.bool_]:
    """The lesion that holds the `inside` clicks and none of the `outside` ones.

    `image` is RGB, shaped (height, width, 3), in 8 or 16 bits or from 0 to 1. A click is (row, column), and
    one beyond the photo is ignored. The mask is empty if the first click is not on a tooth.
    """
    from skimage.util import img_as_ubyte

    pixels = np.asarray(image)
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
        raise ValueError(
            f"The image must be RGB, shaped (height, width, 3), not {pixels.shape}."
        )
    mask = np.zeros(pixels.shape[:2], bool)
    if proposal := propose(
        np.ascontiguousarray(img_as_ubyte(pixels[..., :3])), inside, outside
    ):
        mask[proposal.box.slices] = proposal.region
    return mask


def propose(
    pixels: Pixels, inside: Clicks, outside: Clicks = (), *, whole_tooth: bool = False
) -> ProposedOutline | None:
    """Find the tooth under the first click, look at the lesion within it, then look again more closely."""
    shape = pixels.shape[:2]
    ins, outs = (
        np.asarray(clicks, float).reshape(-1, 2).round().astype(int)
        for clicks in (inside, outside)
    )
    ins, outs = (
        clicks[((clicks >= 0) & (clicks < shape)).all(1)] for clicks in (ins, outs)
    )
    if not len(ins) or not (tooth := _find_tooth(pixels, ins[:1])):
        return None
    window = _square(_including(tooth, ins), 1.25 if whole_tooth else 1.12)
    logits = _look(pixels, window, ins, outs, whole_tooth, turns=2)
    if not whole_tooth:
        lesion = _including(box_of(_clicked(logits, window, ins), window), ins)
        window = _square(lesion, 1.55, least=0.55 * longer_side(tooth))
        logits = _look(pixels, window, ins, outs, whole_tooth, turns=4)
    return _enlarged(logits, window, shape, ins, outs)


@cache
def _model() -> onnxruntime.InferenceSession:
    return load_network((files("napari_dental") / "models/clicks.onnx").read_bytes())


def _find_tooth(pixels: Pixels, click: np.ndarray) -> Box | None:
    """Zoom in from the whole photo until the clicked tooth fills a good part of the view."""
    window, tooth, none = _square(Box(0, 0, *pixels.shape[:2]), 1), None, click[:0]
    for attempt in range(3):
        logits = _network(pixels, window, click, none, whole_tooth=True, turns=1)
        if (
            logits[
                tuple(_within(window, click)[0].round().astype(int).clip(0, SIDE - 1))
            ]
            > 0
        ):
            tooth = box_of(_clicked(logits, window, click), window)
            if longer_side(tooth) > 0.25 * longer_side(window):
                break
            window = _square(tooth, 1.6)
        elif attempt:
            break
        else:
            window = _square(
                Box(*click[0], *click[0] + 1), 1, least=longer_side(window) / 3
            )
    return (
        tooth if tooth and not _is_plain(_view(pixels, _square(tooth, 1.3))) else None
    )


def _is_plain(view: np.ndarray) -> bool:
    """On a bare, pale ground the network can imagine a small tooth around the click."""
    return bool(
        cv2.resize(view, (12, 12), interpolation=cv2.INTER_AREA).std(axis=(0, 1)).max()
        < 3
    )


def _look(
    pixels: Pixels,
    window: Box,
    ins: np.ndarray,
    outs: np.ndarray,
    whole_tooth: bool,
    turns: int,
) -> np.ndarray:
    """The network's logits, bent where they must be so that every click is obeyed."""
    logits = _network(pixels, window, ins, outs, whole_tooth, turns)
    for clicks, sign in ((ins, 1), (outs, -1)):
        for click in _within(window, clicks):
            if ((click > -0.5) & (click < SIDE - 0.5)).all():
                shortfall = max(2 - sign * logits[tuple(click.round().astype(int))], 0)
                logits += sign * shortfall * np.exp(-(_distance(click[None]) ** 2) / 12)
    return logits


def _network(
    pixels: Pixels,
    window: Box,
    ins: np.ndarray,
    outs: np.ndarray,
    whole_tooth: bool,
    turns: int,
) -> np.ndarray:
    """Its logits, averaged over 1, 2 or 4 `turns` of the view."""
    photo = _view(pixels, window)
    distances = [_distance(_within(window, clicks)) for clicks in (ins, outs)]
    view = np.dstack([photo, *distances, np.full((SIDE, SIDE), whole_tooth)]).astype(
        np.float32
    )

    def turned(quarters: int) -> np.ndarray:
        batch = np.rot90(view, quarters)[None]
        (logits,) = _model().run(
            None, {"photo": batch[..., :3], "prompts": batch[..., 3:]}
        )
        return np.rot90(logits[0], -quarters)

    return np.mean(list(_POOL.map(turned, range(0, 4, 4 // turns))), axis=0)


def _view(pixels: Pixels, window: Box) -> np.ndarray:
    """Nine samples for each pixel of the view, which costs the same on a photo of any size."""
    step = longer_side(window) / (3 * SIDE)
    matrix = np.array(
        [
            [step, 0, window.left + (step - 1) / 2],
            [0, step, window.top + (step - 1) / 2],
        ]
    )
    fine = _sampled(pixels, matrix, 3 * SIDE, 3 * SIDE)
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _sampled(
    source: np.ndarray, matrix: np.ndarray, height: int, width: int
) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        source, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _enlarged(
    logits: np.ndarray,
    window: Box,
    shape: Sequence[int],
    ins: np.ndarray,
    outs: np.ndarray,
) -> ProposedOutline:
    """The clicked region at the photo's resolution."""
    nearby = cv2.dilate(_clicked(logits, window, ins).view(np.uint8), np.ones((3, 3)))
    found = _including(box_of(nearby, window), ins)
    box = Box(
        max(found.top, 0),
        max(found.left, 0),
        min(found.bottom, shape[0]),
        min(found.right, shape[1]),
    )
    zoom, origin = SIDE / longer_side(window), _within(window, np.array(box[:2]))
    matrix = np.array([[zoom, 0, origin[1]], [0, zoom, origin[0]]])
    kept = np.where(nearby, logits, np.minimum(logits, -1)).astype(np.float32)
    region = _sampled(kept, matrix, *box.shape) > 0
    for clicks, marked in (
        (ins, True),
        (outs, False),
    ):  # clicks closer together than the network can see
        within = clicks[((clicks >= box[:2]) & (clicks < box[2:])).all(1)] - box[:2]
        region[tuple(within.T)] = marked
    return ProposedOutline(region, box)


def _clicked(logits: np.ndarray, window: Box, clicks: np.ndarray) -> NDArray[np.bool_]:
    """The regions that hold a click, and no others."""
    at = tuple(_within(window, clicks).round().astype(int).clip(0, SIDE - 1).T)
    marked = logits > 0
    marked[at] = True
    _, regions = cv2.connectedComponents(marked.view(np.uint8))
    return np.isin(regions, regions[at])


def _within(window: Box, points: np.ndarray) -> np.ndarray:
    """Points of the photo, as points of the view of `window`."""
    return (points - window[:2] + 0.5) * SIDE / longer_side(window) - 0.5


def _distance(points: np.ndarray) -> np.ndarray:
    rows, columns = np.ogrid[:SIDE, :SIDE]
    return np.hypot(rows - points[:, :1, None], columns - points[:, 1:, None]).min(
        0, initial=FAR
    )


def _square(box: Box, zoom: float, least: float = 0) -> Box:
    side = max(zoom * longer_side(box), least, 8)
    return around(box, side, side)


def _including(box: Box, points: np.ndarray) -> Box:
    return Box(
        *np.minimum(box[:2], points.min(0)).tolist(),
        *np.maximum(box[2:], points.max(0) + 1).tolist(),
    )
