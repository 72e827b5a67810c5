import numpy as np
import pytest

from napari_dental.core.outline import Outline
from napari_dental.core.union import union

SHAPE = (6, 7)


@pytest.mark.parametrize("number", [0, 1, 2, 9])
@pytest.mark.parametrize("seed", range(5))
def test_a_union_has_the_highest_label_of_any_outline(seed, number):
    random = np.random.default_rng(seed)
    labels = random.choice([0, 0, 0, 0, 1, 2, 5], (number, *SHAPE))
    outlines = [Outline.from_array(each) for each in labels]
    expected = Outline.from_array(labels.max(axis=0, initial=0))
    assert union(outlines, SHAPE) == expected
