"""From another tool's drawings to markings of a study's photos."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from napari_dental.errors import UserError
from napari_dental.formats.classes import (
    Meaning,
    Unmapped,
    class_key,
    class_names,
    meaning_of,
    resolve_map,
)
from napari_dental.formats.drawing import Entry, Region
from napari_dental.formats.labelme import ERASER
from napari_dental.imaging.decoding import open_image, orientation_of, upright
from napari_dental.marking import Marking
from napari_dental.outline import Outline, Shape, align
from napari_dental.progress import Progress, in_threads
from napari_dental.scales import Scale
from napari_dental.study import Photo, Study
from napari_dental.wording import count, listing

# Only these may go unmentioned in a map: to drop any other class might turn a carious tooth sound.
_NOT_CARIES = re.compile(
    r"(calculus|crack|crown|filling|gingiva|gum|plaque|restoration|sealant|stain)s?"
)


class _Drawn(NamedTuple):
    photo: Photo
    entry: Entry
    shape: Shape | None
    regions: list[Region]
    assumed: bool
    orientation: int

    @property
    def on_stored(self) -> bool | None:
        """Whether the size shows that the tool ignored the photo's EXIF turn, if it shows either way."""
        if (
            self.shape
            and self.orientation >= 5
            and self.photo.height != self.photo.width
        ):
            return self.shape != self.photo.shape
        return None


@dataclass(frozen=True)
class Outlines:
    markings: dict[str, Marking] = field(default_factory=dict)
    """By photo id. One without a grade is "cannot assess"."""
    notes: list[str] = field(default_factory=list)


def read_outlines(
    study: Study,
    source: Path,
    entries: Sequence[tuple[Entry, Photo]],
    mapping: Mapping[str, str],
    progress: Progress,
) -> Outlines:
    def read(pair: tuple[Entry, Photo]) -> _Drawn:
        entry, photo = pair
        with open_image(study.photos.path(photo)) as image:
            orientation = orientation_of(image)
        return _Drawn(photo, entry, *entry.read(), orientation)

    drawings = list(in_threads(read, entries, progress, "Reading annotations"))
    _check_sizes(drawings)
    regions = [region for drawn in drawings for region in drawn.regions]
    legend = _legend(source, regions, mapping, study.scale)
    values = {region.label for region in regions} - {"0"}
    if (
        values == {"1"}
        and "1" not in mapping
        and all(drawn.assumed for drawn in drawings)
    ):
        raise Unmapped(
            f"The masks in {source} hold only 0 and 1, which may be a tooth or a lesion",
            ["1"],
            study.scale,
        )
    stored = _drawn_on_stored(drawings, source)

    def mark(drawn: _Drawn) -> tuple[str, Marking]:
        orientation = drawn.orientation if drawn.photo.id in stored else 1
        return drawn.photo.id, _marking(drawn, legend, orientation)

    outlines = Outlines(dict(in_threads(mark, drawings, progress, "Drawing outlines")))
    outlines.notes.extend(_describe(regions, legend, study.scale))
    if stored:
        outlines.notes.append(
            f"The outlines of {count(len(stored), 'photo')} were drawn as the camera stored them, "
            "and are turned upright."
        )
    return outlines


def _check_sizes(drawings: Sequence[_Drawn]) -> None:
    for_stored = {
        d.photo.id: d.photo.shape[::-1] for d in drawings if d.orientation >= 5
    }
    wrong = [
        d
        for d in drawings
        if d.shape not in (None, d.photo.shape, for_stored.get(d.photo.id))
    ]
    if wrong:
        photo, entry, shape, *_ = wrong[0]
        others = (
            f" (so too {listing(d.photo.name for d in wrong[1:])})" if wrong[1:] else ""
        )
        size = " × ".join(map(str, reversed(shape or ())))
        raise UserError(
            f"{entry.file} has a size of {size} pixels, but photo {photo.name} is {photo.width} × "
            f"{photo.height}{others}; annotate the full-size photo, or leave it out."
        )


def _drawn_on_stored(drawings: Sequence[_Drawn], source: Path) -> set[str]:
    """Every format's convention is the upright photo. Where a size cannot tell, other photos' do."""
    evidence = {drawn.on_stored for drawn in drawings} - {None}
    unsure = [d.photo for d in drawings if d.orientation != 1 and d.on_stored is None]
    if unsure and len(evidence) > 1:
        raise UserError(
            f"{source} has outlines on both upright and unturned photos, so it is unclear which way up "
            f"{listing(photo.name for photo in unsure)} lay; import each tool's files by themselves."
        )
    return {d.photo.id for d in drawings if d.on_stored} | {
        p.id for p in unsure if evidence == {True}
    }


_Legend = dict[tuple[str, str | None], Meaning]


def _legend(
    source: Path, regions: Sequence[Region], mapping: Mapping[str, str], scale: Scale
) -> _Legend:
    given = resolve_map(mapping, scale)
    classes = sorted(
        {(region.label, region.says) for region in regions},
        key=lambda c: (len(c[0]), c[0]),
    )
    if {label for label, _ in classes} <= {"0", "255"} and "1" in given:
        given.setdefault("255", given["1"])  # white in a one-bit mask is either
    legend: _Legend = {}
    for label, says in classes:
        name = label if says is None else says
        meanings = (
            given.get(class_key(label)),
            given.get(class_key(name)),
            meaning_of(name, scale),
        )
        if (
            meaning := next(
                (meaning for meaning in meanings if meaning is not None), None
            )
        ) is not None:
            legend[label, says] = meaning
    unknown = list(
        dict.fromkeys(label for label, says in classes if (label, says) not in legend)
    )
    if unknown and (
        not given or not all(_NOT_CARIES.fullmatch(class_key(name)) for name in unknown)
    ):
        cause = f"{source} does not say what {listing(unknown)} would be on the study's {scale.name} scale"
        raise Unmapped(cause, unknown, scale)
    return {named: legend.get(named, "ignore") for named in classes}


def _describe(regions: Sequence[Region], legend: _Legend, scale: Scale) -> list[str]:
    used: dict[str, None] = {}
    left_out = Counter[str]()
    for (label, _), meaning in legend.items():
        if meaning != "ignore":
            used[
                f"{label} as {class_names(scale)[meaning] if isinstance(meaning, int) else meaning}"
            ] = None
    for label, _, says in regions:
        if (
            legend[label, says] == "ignore"
            and meaning_of(says or label, scale) != "ignore"
        ):
            left_out[label] += 1
    notes = [f"Reading {listing(used, 12)}."] if used else []
    return notes + [
        f"Leaving out {count(shapes, 'shape')} of {label}."
        for label, shapes in left_out.items()
    ]


def _marking(drawn: _Drawn, legend: _Legend, orientation: int) -> Marking:
    shape = drawn.photo.shape[::-1] if orientation >= 5 else drawn.photo.shape
    if any(legend[label, says] == "cannot assess" for label, _, says in drawn.regions):
        return Marking()
    outlines, values = [Outline.empty(shape)], [0]
    for label, draw, says in drawn.regions:
        meaning = legend[label, says]
        if label == ERASER or meaning not in (0, "ignore"):
            try:
                outlines.append(draw(shape))
            except (OSError, OverflowError, TypeError, ValueError) as error:
                raise UserError(
                    f"In {drawn.entry.file}, '{label}' on photo {drawn.photo.name} {error}; draw it again, "
                    f"or map {label}=ignore."
                ) from error
            values.append(
                0 if label == ERASER else 1 + meaning if isinstance(meaning, int) else 1
            )
    covered, lengths = align(outlines)
    runs = np.zeros_like(lengths)
    for inside, value in zip(
        covered > 0, values, strict=True
    ):  # the worst grade wins, in any order
        runs[inside] = np.maximum(runs[inside], value) if value else 0
    mask = Outline.from_runs(shape, runs, lengths)
    return Marking.from_mask(
        mask
        if orientation == 1
        else Outline.from_array(upright(mask.to_array(), orientation))
    )
