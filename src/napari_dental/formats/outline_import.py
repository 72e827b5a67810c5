"""From another tool's drawings to markings of a study's photos."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from napari_dental.core.marking import Marking
from napari_dental.core.outline import Shape
from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.formats.annotations.drawing import Drawing, Entry, TooLarge
from napari_dental.formats.annotations.legend import (
    Legend,
    describe,
    make_legend,
    with_tooth_grades,
)
from napari_dental.formats.annotations.mask_convention import with_our_names
from napari_dental.formats.annotations.painting import Painted, paint
from napari_dental.formats.annotations.untouched import NOTHING_DRAWN, doubtful_blanks
from napari_dental.formats.classes import Meaning, Unmapped, class_key, resolve_map
from napari_dental.imaging.decoding import open_image, orientation_of
from napari_dental.progress import Progress, in_threads
from napari_dental.study import Photo, Study


class _Drawn(NamedTuple):
    photo: Photo
    entry: Entry
    drawing: Drawing
    orientation: int

    @property
    def shape(self) -> Shape | None:
        return self.drawing.shape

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
    skipped: list[str] = field(default_factory=list)
    """A sentence for each photo that has no marking, with the cause and the cure."""


def read_outlines(
    study: Study,
    source: Path,
    entries: Sequence[tuple[Entry, Photo]],
    mapping: Mapping[str, str],
    progress: Progress,
    *,
    is_cvat: bool,
) -> Outlines:
    """The markings of the photos. One with a shape that cannot be read is skipped."""

    def read(pair: tuple[Entry, Photo]) -> _Drawn:
        entry, photo = pair
        with open_image(study.photos.path(photo)) as image:
            orientation = orientation_of(image)
        try:
            drawing = entry.read()
        except TooLarge as error:
            raise _too_large(entry, photo, error) from error
        return _Drawn(photo, entry, with_tooth_grades(drawing), orientation)

    found = list(in_threads(read, entries, progress, "Reading annotations"))
    _check_sizes(found)
    given = resolve_map(mapping, study.scale)
    named = with_our_names([drawn.drawing for drawn in found], given)
    found = [
        drawn._replace(drawing=drawing)
        for drawn, drawing in zip(found, named, strict=True)
    ]
    kinds = [region.kind for drawing in named for region in drawing.regions]
    legend = make_legend(source, kinds, given, study.scale)
    stored = _drawn_on_stored(found, source)
    blanks = [found[n].photo for n in doubtful_blanks(named, legend, is_cvat=is_cvat)]
    blanks_mean = given.get(class_key(NOTHING_DRAWN))
    if blanks and blanks_mean not in (0, "ignore", "cannot assess"):
        raise _question_on_blanks(source, blanks, study)

    def mark(drawn: _Drawn) -> Painted:
        orientation = drawn.orientation if drawn.photo.id in stored else 1
        return _paint(drawn, legend, orientation)

    painted = list(in_threads(mark, found, progress, "Drawing outlines"))
    if blanks_mean != 0:  # their notes say that they are read as sound
        found = _without_notes(found, blanks)
    outlines = _gather(found, painted)
    if blanks:
        _apply_to_blanks(outlines, blanks, blanks_mean)
    outlines.notes[:0] = describe(kinds, legend, study.scale)
    if stored:
        outlines.notes.append(
            f"The outlines of {count(len(stored), 'photo')} were drawn as the camera "
            "stored them, and are turned upright."
        )
    return outlines


def _question_on_blanks(source: Path, blanks: list[Photo], study: Study) -> Unmapped:
    names = listing((photo.name for photo in blanks), 4)
    cause = (
        f"{source} has nothing drawn on {names}, though teeth are outlined on the other "
        "photos, so they may be unread (ignore) or sound"
    )
    return Unmapped(cause, [NOTHING_DRAWN], study.scale)


def _without_notes(found: list[_Drawn], photos: list[Photo]) -> list[_Drawn]:
    ids = {photo.id for photo in photos}
    kept = []
    for drawn in found:
        note = "" if drawn.photo.id in ids else drawn.drawing.note
        kept.append(drawn._replace(drawing=drawn.drawing._replace(note=note)))
    return kept


def _apply_to_blanks(
    outlines: Outlines, blanks: list[Photo], meaning: Meaning | None
) -> None:
    """They have been painted as sound, which the user may have said they are not."""
    if meaning == "cannot assess":
        outlines.markings.update({photo.id: Marking() for photo in blanks})
    elif meaning == "ignore":
        for photo in blanks:
            outlines.markings.pop(photo.id, None)
        photos = count(len(blanks), "photo")
        outlines.notes.append(f"Leaving {photos} with nothing drawn unread.")


def _paint(drawn: _Drawn, legend: Legend, orientation: int) -> Painted:
    shape = drawn.photo.shape[::-1] if orientation >= 5 else drawn.photo.shape
    try:
        return paint(drawn.drawing, legend, shape, orientation)
    except TooLarge as error:
        raise _too_large(drawn.entry, drawn.photo, error) from error


def _too_large(entry: Entry, photo: Photo, error: TooLarge) -> UserError:
    return UserError(
        f"In {entry.file}, what is drawn on photo {photo.name} {error}; "
        "draw it again with less detail."
    )


def _gather(found: Sequence[_Drawn], painted: Sequence[Painted]) -> Outlines:
    outlines = Outlines()
    notes = Counter[str]()
    problems = []
    for drawn, result in zip(found, painted, strict=True):
        if result.marking is None:
            where = f"photo {drawn.photo.name} in {drawn.entry.file}"
            problems.append(f"{where}: {result.problem}")
        else:
            outlines.markings[drawn.photo.id] = result.marking
            notes.update(filter(None, [drawn.drawing.note, result.note]))
    # From a set of boxes only the sound photos would come in, which would bias a study.
    has_bad_shapes = any(result.has_bad_shape for result in painted)
    has_outlines = any(result.has_outlines for result in painted)
    if not outlines.markings or (has_bad_shapes and not has_outlines):
        raise UserError(f"No outline can be imported; see {problems[0]}.")
    outlines.skipped.extend(f"Skipped {problem}." for problem in problems)
    for note, photos in notes.items():
        outlines.notes.append(note.format(photos=count(photos, "photo")))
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
        photo = wrong[0].photo
        entry = wrong[0].entry
        others = (
            f" (so too {listing(d.photo.name for d in wrong[1:])})" if wrong[1:] else ""
        )
        size = " × ".join(map(str, reversed(wrong[0].shape or ())))
        raise UserError(
            f"{entry.file} has a size of {size} pixels, but photo {photo.name} is "
            f"{photo.width} × {photo.height}{others}; annotate the full-size photo "
            "and export it with no resizing, or leave it out."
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
