"""Whether masks that come with no list of classes plainly follow our convention.

Ours is 1 for the tooth, and 1 + the merged grade for a lesion. Most other tools give
1 to the first class, which is often a lesion.
"""

from collections.abc import Mapping, Sequence

from napari_dental.core.scale import SCALES
from napari_dental.formats.annotations.drawing import Drawing, Region
from napari_dental.formats.classes import Meaning, mask_classes

_MERGED_VALUES = {"2", "3"}
_LESION_VALUES = {"2", "3", "4", "5", "6", "7"}
_LEAST_SHARE_ON_TOOTH = 0.75


def with_our_names(
    drawings: Sequence[Drawing], given: Mapping[str, Meaning]
) -> list[Drawing]:
    """The drawings, with names for the mask values that need not be asked about."""
    masks = [drawing for drawing in drawings if drawing.unnamed_mask]
    names = _plain_names(masks, given)
    return [_named(each, names) if each.unnamed_mask else each for each in drawings]


def _plain_names(
    masks: Sequence[Drawing], given: Mapping[str, Meaning]
) -> dict[str, str]:
    values = set[str]().union(*map(_values, masks))
    palettes = {mask.unnamed_mask.palette for mask in masks if mask.unnamed_mask}
    if given.get("1", "tooth") not in ("tooth", "ignore"):
        return {}
    if "voc" in palettes or not values <= {"1", *_LESION_VALUES}:
        return {}
    if "1" in values and not _one_is_the_tooth(masks):
        return {}
    if "1" not in values and "other" in palettes:
        return {}
    if not values <= {"1", *_MERGED_VALUES}:  # so 2 and 3 are on a finer scale
        return {"1": "tooth"}
    names = mask_classes(SCALES["merged"])
    return {str(value): name for value, name in enumerate(names)}


def _one_is_the_tooth(masks: Sequence[Drawing]) -> bool:
    on_tooth = [
        mask.unnamed_mask.lesions_on_tooth
        for mask in masks
        if mask.unnamed_mask and _values(mask) & _LESION_VALUES
    ]
    return bool(on_tooth) and sum(on_tooth) >= _LEAST_SHARE_ON_TOOTH * len(on_tooth)


def _values(mask: Drawing) -> set[str]:
    return {region.kind.label for region in mask.regions} - {"0"}


def _named(mask: Drawing, names: Mapping[str, str]) -> Drawing:
    regions = [
        Region(kind._replace(says=names.get(kind.label, kind.says)), draw)
        for kind, draw in mask.regions
    ]
    return mask._replace(regions=regions)
