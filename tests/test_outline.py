import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pydantic import ValidationError

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Box, Outline
from napari_dental.core.overlap import Overlap

shapes = array_shapes(min_dims=2, max_dims=2, max_side=9)


def labels(shape=shapes):
    return arrays(np.uint8, shape, elements=st.integers(0, 3))


@given(labels())
def test_an_outline_gives_back_its_pixels_and_their_box(array):
    outline = Outline.model_validate_json(Outline.from_array(array).model_dump_json())
    assert np.array_equal(outline.to_array(), array)
    assert (outline.area, outline.highest) == (np.count_nonzero(array), array.max())
    rows, columns = np.nonzero(array)
    assert outline.box == (
        (rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)
        if rows.size
        else None
    )


@given(labels(), st.data())
def test_any_rectangle_can_be_cut_out_and_put_back(array, data):
    top, left = (data.draw(st.integers(0, side - 1)) for side in array.shape)
    bottom, right = (
        data.draw(st.integers(a + 1, side))
        for a, side in zip((top, left), array.shape, strict=True)
    )
    box = Box(top, left, bottom, right)
    patch = Outline.from_array(array).to_array(box)
    assert np.array_equal(patch, array[box.slices])
    alone = np.zeros_like(array)
    alone[box.slices] = patch
    assert Outline.from_patch(patch, top, left, array.shape) == Outline.from_array(
        alone
    )


@given(shapes.flatmap(lambda shape: st.tuples(labels(shape), labels(shape))))
def test_overlap_from_runs_is_that_of_the_pixels(pair):
    first, second = (array > 0 for array in pair)
    overlap = Overlap.of(*map(Outline.from_array, pair))
    assert overlap == ((first & second).sum(), first.sum(), second.sum())
    assert overlap.by("iou") == (
        (first & second).sum() / (first | second).sum()
        if (first | second).any()
        else None
    )


@given(labels())
def test_a_mask_survives_being_split_into_tooth_and_lesions(array):
    marking = Marking.from_mask(Outline.from_array(array))
    assert np.array_equal(marking.mask().to_array(), array)
    assert marking.grade == max(int(array.max()) - 1, 0)


@pytest.mark.parametrize(
    "runs", ["0 5", "0 7", "0 6 1", "300 6", "0 6 1 0", "0 -6", "", f"0 {2**64 + 6}"]
)
def test_runs_that_do_not_cover_the_photo_are_refused(runs):
    with pytest.raises(ValidationError):
        Outline(height=2, width=3, runs=runs)
