"""From the names in other people's files to photos, and back.

A name is only ever compared, never opened.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathvalidate import sanitize_filename

from napari_dental.core.wording import listing
from napari_dental.errors import UserError
from napari_dental.formats.photos import renaming
from napari_dental.formats.photos.folders import (
    FolderRules,
    Folders,
    GivenPath,
    Namesakes,
)
from napari_dental.formats.photos.patient_folders import PatientFolders, patient_id
from napari_dental.imaging import SUFFIXES
from napari_dental.study import Photo
from napari_dental.study.photos import ID_LENGTH
from napari_dental.study.readings.examiner_names import name_key

ADDED_WORDS = "masks?|labels?|pred|predictions?|seg|segmentation|gt|annotations?|output"
"""What programs add to a photo's name for its outlines. Any other word, such as
"after", may make it the name of another photo."""

_ID_IN_BRACKETS = re.compile(rf"\[([0-9a-f]{{{ID_LENGTH}}})\]")


class Known(NamedTuple):
    """What a photo can be called by, for a file that is not in a study yet."""

    id: str
    name: str
    source: str


class _Name(NamedTuple):
    text: str
    path: GivenPath
    file: str
    """Its last part, in lower case."""
    stems: list[str]
    """What that may stand for, the most literal first."""


class _Fit(NamedTuple):
    folders: int
    """How many enclosing folders agree, letter for letter."""
    same_extension: bool
    same_case: bool


def match_names(
    names: Sequence[str],
    photos: Sequence[Photo | Known],
    where: object,
    *,
    patients: Sequence[str | None] = (),
    files: Sequence[Path] = (),
    author: str | None = None,
) -> dict[int, int]:
    """The position in `photos` of each name that is found, by its position in `names`.

    A folder that is given must match. The extension, or else an id in brackets, tells
    apart photos of one name and folder. Names that Label Studio or Roboflow changed
    are found too.

    `where` is the file or folder that the names are from. A name may be the path of an
    annotation file in it, and then only the folders inside `where` have to match.
    `patients` has the patient of each name, if a table gives them, and `files` has the
    annotation file that each is from. A name may end in that of its `author`.
    """
    import_folder = _import_folder(where)
    given = [_parse(name, import_folder, author) for name in names]
    index = _Index(photos, given)
    candidates = [index.find(name) for name in given]
    if any(patients):
        candidates = _of_own_patients(candidates, given, patients, photos, index.rules)

    # For each photo, the names that claim it, and how many of their folders agree.
    claims: dict[int, dict[int, int]] = defaultdict(dict)
    for position, name in enumerate(given):
        fits = {n: _fit(name, photos[n]) for n in candidates[position]}
        if not fits:
            continue
        best_fit = max(fits.values())
        best = [n for n, fit in fits.items() if fit == best_fit]
        if len({photos[n].id for n in best}) > 1:
            raise _ambiguous(name.text, [photos[n] for n in best], where)
        claims[best[0]][position] = best_fit.folders

    matched = {}
    for n, rivals in claims.items():
        most = max(rivals.values())
        closest = [position for position, fit in rivals.items() if fit == most]
        if len(closest) > 1:
            raise _named_twice(photos[n], closest, names, files, where)
        matched[closest[0]] = n
    return dict(sorted(matched.items()))


def file_stems(photos: Sequence[Photo]) -> dict[str, str]:
    """What to call each photo's file, by id: its name, and the id if that is needed."""
    safe_names = [_safe_name(photo.name) for photo in photos]
    uses = Counter(map(name_key, safe_names))
    stems = {}
    for photo, safe_name in zip(photos, safe_names, strict=True):
        needs_id = safe_name != photo.name or uses[name_key(safe_name)] > 1
        stems[photo.id] = f"{safe_name} [{photo.id}]" if needs_id else safe_name
    return stems


def _safe_name(name: str) -> str:
    valid = sanitize_filename(name, "_", "universal", max_len=200)
    visible = valid.lstrip(".~_")
    return visible or "photo"


def _of_own_patients(
    candidates: list[list[int]],
    given: Sequence[_Name],
    patients: Sequence[str | None],
    photos: Sequence[Photo | Known],
    rules: FolderRules,
) -> list[list[int]]:
    """Each name's candidates, without the photos of other patients."""
    owners = PatientFolders(
        [rules.telling(_split(photo.source)[0]) for photo in photos],
        [photo.patient if isinstance(photo, Photo) else None for photo in photos],
    )
    ids = [patient_id(patient) for patient in patients]
    for patient, found in zip(ids, candidates, strict=True):
        owners.note_row(patient, found)
    # Thousands of rows may share one list of thousands, which is gone through once.
    shared_lists = {id(found): found for found in candidates}
    as_sets = {key: set(found) for key, found in shared_lists.items()}
    own_photos = [
        owners.photos_of(patient) & as_sets[id(found)]
        for patient, found in zip(ids, candidates, strict=True)
    ]
    claimed = set[int]().union(*own_photos)
    unclaimed = {key: sorted(found - claimed) for key, found in as_sets.items()}

    kept = []
    for row, name in enumerate(given):
        has_folder = rules.telling(name.path.inner)
        if has_folder or _ID_IN_BRACKETS.search(name.text) or not ids[row]:
            kept.append(candidates[row])
        elif own_photos[row]:
            kept.append(sorted(own_photos[row]))
        else:
            rest = unclaimed[id(candidates[row])]
            kept.append([n for n in rest if not owners.is_anothers(n, ids[row])])
    return kept


class _Index:
    """The photos under every name that they may go by."""

    def __init__(self, photos: Sequence[Photo | Known], given: Sequence[_Name]) -> None:
        own_folders = [_split(photo.source)[0] for photo in photos]
        stems = [name_key(photo.name) for photo in photos]
        rules = FolderRules(own_folders, (name.path for name in given))
        self.rules = rules
        self._by_id = {photo.id: n for n, photo in enumerate(photos)}
        self._by_stem: dict[str, Namesakes] = defaultdict(lambda: Namesakes(rules))
        self._by_plain: dict[str, Namesakes] = defaultdict(lambda: Namesakes(rules))
        self._renamed: dict[str, Namesakes] = defaultdict(lambda: Namesakes(rules))
        self._names_have_prefixes = renaming.any_random_prefix(
            name.file for name in given
        )
        self._photos_are_numbered = any(
            renaming.prefix_of(stem).isdecimal() for stem in stems
        )
        photos_have_prefixes = renaming.any_random_prefix(stems)
        for n, stem in enumerate(stems):
            self._by_stem[stem].add(n, own_folders[n])
            for spelling in renaming.plain_spellings(stem):
                self._by_plain[spelling].add(n, own_folders[n])
            # The study itself may have been made from a tool's export.
            original, _ = renaming.before_roboflow(stem)
            if photos_have_prefixes:
                original = renaming.before_label_studio(original)
            if original != stem:
                for spelling in renaming.plain_spellings(original):
                    self._renamed[spelling].add(n, own_folders[n])

    def find(self, name: _Name) -> list[int]:
        """The positions of the photos that a name may mean."""
        given_id = _ID_IN_BRACKETS.search(name.text)
        if given_id and given_id[1] in self._by_id:
            return [self._by_id[given_id[1]]]
        for table, key in self._look_ups(name):
            if key in table:
                return table[key].find(name.path)
        return []

    def _look_ups(self, name: _Name) -> Iterator[tuple[dict[str, Namesakes], str]]:
        """Where to look for a name and under what, the most literal first."""
        stems = name.stems
        for stem in stems:
            yield self._by_stem, stem
        original, _ = renaming.before_roboflow(stems[-1])
        originals = [original] if original != stems[-1] else []
        if self._has_tool_prefix(original):
            originals.append(renaming.before_label_studio(original))
        for original in originals:
            yield self._by_stem, original
            for spelling in renaming.plain_spellings(original):
                yield self._by_plain, spelling
        earliest = originals[-1] if originals else stems[-1]
        for spelling in renaming.plain_spellings(earliest):
            yield self._renamed, spelling

    def _has_tool_prefix(self, stem: str) -> bool:
        """Eight digits may also be the date or record number of an absent photo."""
        if not renaming.prefix_of(stem):
            return False
        if self._names_have_prefixes:
            return True
        return not self._photos_are_numbered and not renaming.starts_with_date(stem)


def _import_folder(where: object) -> Folders:
    """The folder that holds the annotation files, the innermost part first."""
    if not isinstance(where, Path):
        return ()
    folder = where if where.is_dir() else where.parent
    folders, _ = _split(f"{folder}/")
    return folders


def _split(path: str) -> tuple[Folders, str]:
    """A path's folders and its file name, in lower case."""
    *folders, file = (part.strip() for part in re.split(r"[/\\]", name_key(path)))
    return tuple(reversed(folders)), file


def _parse(text: str, import_folder: Folders, author: str | None) -> _Name:
    folders, file = _split(renaming.path_in(text))
    stems = list(_stems(file, author))
    inside = len(folders) - len(import_folder)
    if import_folder and inside >= 0 and folders[inside:] == import_folder:
        return _Name(text, GivenPath(folders[:inside], import_folder), file, stems)
    start = folders[-1] if folders else "."
    is_relative = start not in ("", "..", "~") and not start.endswith(":")
    return _Name(text, GivenPath(folders, is_relative=is_relative), file, stems)


def _stems(file: str, author: str | None) -> Iterator[str]:
    """What "img_1.jpg_mask" may stand for, the most literal first."""
    yield file
    words = ADDED_WORDS
    if author:
        words += "|" + "[-_ .]*".join(map(re.escape, name_key(author).split()))
    stem = re.sub(rf"([-_ .]+({words}))+$", "", file)
    yield stem
    before, dot, extension = stem.rpartition(".")
    if dot + extension in SUFFIXES:
        yield before.strip()


def _fit(name: _Name, photo: Photo | Known) -> _Fit:
    own_folders, own_file = _split(photo.source)
    folders = name.path.inner + name.path.outer
    agreeing = 0
    for folder, own_folder in zip(folders, own_folders, strict=False):
        if folder != own_folder:
            break
        agreeing += 1
    _, original_suffix = renaming.before_roboflow(name.stems[-1])
    suffix = original_suffix or Path(name.file).suffix
    return _Fit(agreeing, suffix == Path(own_file).suffix, photo.name in name.text)


def _ambiguous(name: str, photos: Sequence[Photo | Known], where: object) -> UserError:
    ways = listing(
        f"'{photo.name} [{photo.id}]' for {photo.source}" for photo in photos
    )
    return UserError(
        f"'{name}' in {where} could be any of {len(photos)} photos; "
        f"give its folder too, or write {ways}."
    )


def _named_twice(
    photo: Photo | Known,
    positions: Sequence[int],
    names: Sequence[str],
    files: Sequence[Path],
    where: object,
) -> UserError:
    start = f"{where} has photo {photo.name} more than once"
    rival_files = sorted({files[n] for n in positions}) if files else []
    if len(rival_files) > 1:
        quoted = listing(f"'{file}'" for file in rival_files)
        return UserError(
            f"{start}, in {quoted}; compare them, and move all but the right one "
            "out of the folder."
        )
    quoted = listing(f"'{names[n]}'" for n in positions)
    return UserError(f"{start}, as {quoted}; keep only one.")
