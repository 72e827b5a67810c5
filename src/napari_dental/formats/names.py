"""From the names in other people's files to photos, and back. A name is only ever compared, never opened."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pathvalidate import sanitize_filename

from napari_dental.errors import UserError
from napari_dental.imaging import SUFFIXES
from napari_dental.study import Photo
from napari_dental.study.examiners import name_key
from napari_dental.study.photos import ID_LENGTH
from napari_dental.wording import listing


class Known(NamedTuple):
    """What a photo can be called by, for a file that is not in a study yet."""

    id: str
    name: str
    source: str


def match_names(
    names: Sequence[str], photos: Sequence[Photo | Known], where: object
) -> dict[int, int]:
    """The position in `photos` of each name that is found, by its position in `names`.

    Folders, then the extension, or else an id in brackets tell apart photos of one name.
    """
    by_name, by_id = defaultdict(list), {photo.id: n for n, photo in enumerate(photos)}
    for n, photo in enumerate(photos):
        by_name[name_key(photo.name)].append(n)

    def candidates(name: str) -> list[int]:
        given = re.search(rf"\[([0-9a-f]{{{ID_LENGTH}}})\]", name)
        if given and given[1] in by_id:
            return [by_id[given[1]]]
        return next((by_name[stem] for stem in _stems(name) if stem in by_name), [])

    claims: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for position, name in enumerate(names):
        fits = {n: _fit(name, photos[n]) for n in candidates(name)}
        best = [n for n, fit in fits.items() if fit == max(fits.values())]
        if len({photos[n].id for n in best}) > 1:
            ways = listing(
                f"'{photos[n].name} [{photos[n].id}]' for {photos[n].source}"
                for n in best
            )
            raise UserError(
                f"'{name}' in {where} could be any of {len(best)} photos; "
                f"give its folder too, or write {ways}."
            )
        if best:
            claims[best[0]].append((fits[best[0]][0], position))

    matched = {}
    for n, rivals in claims.items():
        closest = [
            position for folders, position in rivals if folders == max(rivals)[0]
        ]
        if len(closest) > 1:
            twice = listing(f"'{names[position]}'" for position in closest)
            raise UserError(
                f"{where} has photo {photos[n].name} more than once, as {twice}; keep only one."
            )
        matched[closest[0]] = n
    return dict(sorted(matched.items()))


def file_stems(photos: Sequence[Photo]) -> dict[str, str]:
    """What to call each photo's file, by id: its name, with the id where that alone would not do."""
    safe = {
        photo.id: sanitize_filename(photo.name, "_", "universal", max_len=200).lstrip(
            ".~_"
        )
        or "photo"
        for photo in photos
    }
    uses = Counter(map(name_key, safe.values()))
    plain = {
        photo.id
        for photo in photos
        if safe[photo.id] == photo.name and uses[name_key(photo.name)] == 1
    }
    return {id: stem if id in plain else f"{stem} [{id}]" for id, stem in safe.items()}


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", name_key(path))


def _stems(name: str) -> Iterator[str]:
    """What "C:\\masks\\IMG_1.jpg_mask" may stand for, the most literal first."""
    yield (stem := _parts(name)[-1])
    yield (stem := re.sub(r"[-_ .](mask|labels?)$", "", stem))
    if f".{stem.rpartition('.')[2]}" in SUFFIXES:
        yield stem.rpartition(".")[0].strip()


def _fit(name: str, photo: Photo | Known) -> tuple[int, bool, bool]:
    """How many enclosing folders agree, whether the extension does, and whether the letter case does."""
    (*folders, file), (*own_folders, own_file) = _parts(name), _parts(photo.source)
    agree = [
        a == b for a, b in zip(reversed(folders), reversed(own_folders), strict=False)
    ]
    return [*agree, False].index(False), file == own_file, photo.name in name
