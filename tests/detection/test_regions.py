import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import nothing
from scipy import ndimage

from napari_dental.caries.regions import largest_filled


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=nothing()))
def test_the_largest_filled_region_is_one_of_scipys_and_none_is_larger(mask):
    regions, count = ndimage.label(ndimage.binary_fill_holes(mask), np.ones((3, 3)))
    found = largest_filled(mask)
    assert found.sum() == max(
        ((regions == n + 1).sum() for n in range(count)), default=0
    )
    assert len(np.unique(regions[found])) == min(count, 1)
