import pytest
from studies import square, write_photo

from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.core.overlap import Overlap


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("shape", [(600, 800), (2001, 1499), (3000, 4000)])
def test_the_outline_lies_on_the_lesion_at_any_size(tmp_path, shape, suffix):
    lesion = square(shape[0] // 3, shape[1] // 2, min(shape) // 6, shape=shape)
    found = ThresholdDetector().detect(
        write_photo(tmp_path / f"tooth.{suffix}", 0, lesion, shape)
    )
    assert found.lesions.shape == found.tooth.shape == shape
    assert Overlap.of(found.lesions, lesion).by("dice") > 0.98
