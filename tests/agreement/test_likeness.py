import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import booleans, nothing
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from studies import square

from napari_dental.agreement.likeness import likenesses
from napari_dental.core.outline import Outline

masks = arrays(bool, (6, 7), elements=booleans(), fill=nothing()).filter(np.any)


def compare(first, second):
    return likenesses((Outline.from_array(first), Outline.from_array(second)))[0, 1]


def hausdorff(first, second):
    distances = cdist(
        *(np.argwhere(mask & ~ndimage.binary_erosion(mask)) for mask in (first, second))
    )
    return max(np.percentile(distances.min(axis), 95) for axis in (0, 1))


@given(masks, masks)
def test_every_figure_is_what_the_pixels_give(first, second):
    (a, in_first), (b, in_second) = (
        ndimage.label(mask, np.ones((3, 3))) for mask in (first, second)
    )
    touching = np.zeros((in_first + 1, in_second + 1))
    touching[a[first & second], b[first & second]] = 1

    found = compare(first, second)

    assert found.dice == pytest.approx(
        2 * (first & second).sum() / (first.sum() + second.sum())
    )
    assert found.iou == pytest.approx((first & second).sum() / (first | second).sum())
    assert found.hausdorff == pytest.approx(hausdorff(first, second))
    assert found.lesions == in_first + in_second
    assert (
        found.matched
        == 2 * touching[linear_sum_assignment(touching, maximize=True)].sum()
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_distance_between_long_ragged_edges_is_exact(seed):
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.normal(size=(3, 150, 200)), (0, 9, 9))
    first, second = (field[0] + field[n] * seed / 10 > 0.02 * n for n in (1, 2))
    assert compare(first, second).hausdorff == pytest.approx(hausdorff(first, second))


def test_one_lesion_drawn_as_two_has_one_partner():
    split = square().to_array()
    split[:, 60] = 0
    found = compare(square().to_array(), split)
    assert (found.lesions, found.matched) == (3, 2)
