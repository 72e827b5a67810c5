"""A mouth crop's features: the encoder's maps, averaged over three bands of a smile."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from napari_dental.imaging import Pixels
from napari_dental.progress import in_threads, silent
from napari_dental.smile.encoder import TEXTURE_MAPS, encode, normalise_exposure
from napari_dental.smile.mouth import Mouth, square_view

PAPER_SIDE = 28  # pixels, of the crops of Baidachna et al.
VIEWS = 24  # of each crop

# The encoder sees a crop enlarged to a square of `WIDTH`, without the chin.
WIDTH = 96
HEIGHT = 80

BANDS = (0.25, 0.42, 0.6)
"""The middles of the upper lip, the gums and the teeth, as shares of `HEIGHT`."""

# A band is a Gaussian, with these standard deviations as shares of the view.
BAND_HEIGHT = 0.1
BAND_WIDTH = 0.2

# Standard deviations of the random differences between views.
ANGLE_SD = 4  # degrees
SHIFT_SD = 0.9  # pixels of the paper's crop
LOG_ZOOM_SD = 0.08
LOG_GAMMA_SD = 0.15
LOG_GAIN_SD = 0.1
LOG_SATURATION_SD = 0.15
LOG_COLOUR_CAST_SD = 0.03

EVIDENCE_BLUR = 4  # a standard deviation, in pixels of the view


def reduce_to_paper_size(crop: Pixels) -> Pixels:
    """The crop as a JPEG of 28 pixels square.

    The paper's crops are like that, and are the only labelled ones to learn from.
    """
    if crop.shape[:2] == (PAPER_SIDE, PAPER_SIDE):
        return crop
    mouth = Mouth.filling(crop)
    small = square_view(crop, mouth.centre, mouth.across, PAPER_SIDE)
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR))
    return np.ascontiguousarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB), np.uint8)


def features(crop: Pixels, views: int = VIEWS, seed: int = 0) -> np.ndarray:
    """A row of features for each of several slightly different views of an RGB crop.

    The views come in mirrored pairs, so that left and right count alike. A row holds,
    for each channel of the encoder in turn, its mean in each of the `BANDS`.
    """
    small = normalise_exposure(reduce_to_paper_size(crop))
    rng = np.random.default_rng(seed)
    pairs = [_random_mirrored_pair(small, rng) for _ in range(views // 2)]
    rows = list(in_threads(_band_means, pairs, silent, ""))
    return np.vstack(rows)


def evidence(crop: Pixels, weights: Sequence[float]) -> np.ndarray:
    """A map, 28 pixels square, of what each place adds to ``weights @ features``."""
    small = normalise_exposure(reduce_to_paper_size(crop))
    square = cv2.resize(small, (WIDTH, WIDTH), interpolation=cv2.INTER_CUBIC)
    picture = square[:HEIGHT]
    weights_by_channel = np.reshape(weights, (-1, len(BANDS)))

    total = np.zeros((WIDTH, WIDTH))
    first_channel = 0
    for upright, mirrored in encode([picture, picture[:, ::-1]], TEXTURE_MAPS):
        maps = (upright + mirrored[..., ::-1]) / 2
        end_channel = first_channel + len(maps)
        own_weights = weights_by_channel[first_channel:end_channel]
        total[:HEIGHT] += _evidence_in(maps, own_weights)
        first_channel = end_channel

    blurred = cv2.GaussianBlur(total, ksize=(0, 0), sigmaX=EVIDENCE_BLUR)
    return cv2.resize(blurred, (PAPER_SIDE, PAPER_SIDE)) / PAPER_SIDE**2


def _evidence_in(maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What one block's maps add at each pixel of the view.

    `maps` is shaped (channels, rows, columns), and `weights` (channels, bands).
    """
    channels, rows, columns = maps.shape
    cells = maps.reshape(channels, -1).T
    by_cell_and_band = (cells @ weights) * _band_shares(rows, columns)
    by_cell = by_cell_and_band.sum(axis=1).reshape(rows, columns)
    # A finer grid divides the same total between more cells.
    return cv2.resize(by_cell * by_cell.size, (WIDTH, HEIGHT))


def _band_means(views: list[np.ndarray]) -> np.ndarray:
    """A row for each view: the mean of each of the encoder's channels in each band."""
    means_by_block = []
    for maps in encode(views, TEXTURE_MAPS):
        rows, columns = maps.shape[2:]
        means = maps.reshape(-1, rows * columns) @ _band_shares(rows, columns)
        means_by_block.append(means.reshape(len(views), -1))
    return np.hstack(means_by_block)


@cache
def _band_shares(rows: int, columns: int) -> np.ndarray:
    """Each cell's share of each band, shaped (cells, bands).

    A share is greatest at the central incisors, and each band's shares add up to 1.
    """
    cell_rows, cell_columns = np.indices((rows, columns)).reshape(2, -1, 1)
    down = (cell_rows + 0.5) / rows
    across = (cell_columns + 0.5) / columns
    from_band = (down - BANDS) / BAND_HEIGHT
    from_midline = (across - 0.5) / BAND_WIDTH
    gaussian = np.exp(-0.5 * (from_band**2 + from_midline**2))
    return (gaussian / gaussian.sum(axis=0)).astype(np.float32)


def _random_mirrored_pair(
    small: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Views of a reduced crop and of its mirror image, framed and lit at random."""
    framing = _random_framing(rng)
    relit = _random_lighting(small, rng)
    return [
        cv2.warpAffine(
            picture,
            framing,
            (WIDTH, HEIGHT),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for picture in (relit, relit[:, ::-1])
    ]


def _random_framing(rng: np.random.Generator) -> np.ndarray:
    """An affine matrix that enlarges a reduced crop, turned and shifted a little."""
    crop_middle = (PAPER_SIDE - 1) / 2
    view_middle = (WIDTH - 1) / 2
    enlargement = WIDTH / PAPER_SIDE
    angle = rng.normal(0, ANGLE_SD)
    zoom = enlargement * np.exp(rng.normal(0, LOG_ZOOM_SD))
    shift = enlargement * rng.normal(0, SHIFT_SD, size=2)
    matrix = cv2.getRotationMatrix2D((crop_middle, crop_middle), angle, zoom)
    matrix[:, 2] = matrix[:, 2] + view_middle - crop_middle + shift
    return matrix


def _random_lighting(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The picture with a little more or less contrast, brightness and colour."""
    deviations = [LOG_GAMMA_SD, LOG_GAIN_SD, LOG_SATURATION_SD]
    gamma, gain, saturation = np.exp(rng.normal(0, deviations))
    colour_cast = np.exp(rng.normal(0, LOG_COLOUR_CAST_SD, size=3))
    relit = (picture / 255) ** gamma * gain * colour_cast
    grey = relit.mean(axis=2, keepdims=True)
    saturated = grey + saturation * (relit - grey)
    return (255 * saturated.clip(0, 1)).astype(np.float32)
