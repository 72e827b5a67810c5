"""What counts as stray paint on a drawn tooth, and as gummy by a study's rule."""

import numpy as np
import pytest

from napari_dental.caries.stray_paint import OFF_THE_TOOTH, StrayPaint
from napari_dental.core.outline import Outline
from napari_dental.sample.teeth import draw_tooth
from napari_dental.smile.gum_rule import label_by_rule


@pytest.mark.parametrize("ground", [None, (200, 90, 100)], ids=["dark", "gum"])
def test_a_lesion_is_on_the_tooth_and_a_stroke_beside_it_is_not(ground):
    tooth = draw_tooth(np.random.default_rng(3), 5, molar=True)
    pixels = tooth.pixels.copy()
    if ground:
        pixels[~tooth.crown.astype(bool)] = ground
    stray_paint = StrayPaint(pixels[::2, ::2].copy())
    lesions = (tooth.decay > 0).astype(np.uint8)
    assert stray_paint.find(Outline.from_array(lesions), None) is None
    lesions[5:12, 5:80] = 1
    assert stray_paint.find(Outline.from_array(lesions), None) == OFF_THE_TOOTH


@pytest.mark.parametrize(
    ("definition", "gum_mm", "label"),
    [
        ("3 mm or more of gum", 2.94, "normal"),
        ("3 mm or more of gum", 2.96, "gummy"),
        ("More than 3mm above teeth 11 and 21", 3.0, "normal"),
        ("above teeth 11 and 21, over 2,5 millimetres", 2.6, "gummy"),
        ("no less than 4 mm", 4.0, "gummy"),
        ("≥ 2.5 mm", 2.5, "gummy"),
        ("a band of gum above all 6 front teeth", 9.0, None),
    ],
)
def test_the_rule_is_read_from_the_studys_own_words(definition, gum_mm, label):
    assert label_by_rule(definition, gum_mm) == label
