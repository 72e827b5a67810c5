"""Whether the folders in a name that somebody gave are those of a photo.

Cameras number their files alike, so a folder may be all that tells one patient's
photo from another's. But tools add folders of their own, and the folder that a study
was made from has another name on a colleague's computer.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

Folders = tuple[str, ...]
"""Folder names in lower case, the innermost first."""

# These say what kind of file is inside, and not whose it is.
_KIND_OF_FILE = re.compile(
    r"|\.\.?|[a-z]:|images?|imgs?|jpegimages|photos?|fotos?|photographs|pictures|pics"
    r"|originals?|labels?|masks?|annotations?|anns?|json|labelme|yolo|coco|cvat"
    r"|segmentation(class|object)(png)?|default|data|dataset|exports?|uploads?"
    r"|obj_\w+_data"
)
_WORK = re.compile(
    "(out|output|result|work|new|old|final|done|te?mp|desktop|download|document|batch"
    "|project|task|job|round|outline|drawing|reading|grade|table|file|study|backup"
    "|copy|import|annotated|labell?ed|roboflow|studio|caries|teeth|tooth)s?"
)
_SHORTEST_NAME = 3
_SUBSETS = frozenset({"train", "training", "val", "valid", "validation", "test"})


class GivenPath(NamedTuple):
    """The folders of a name in a table or an annotation."""

    inner: Folders
    """Those that were written down, or that lie inside what is being imported."""
    outer: Folders = ()
    """Where the import happens to be kept, which may have nothing to do with it."""
    is_relative: bool = True


class FolderRules:
    """Which folders tell photos apart, in one study and one file of names."""

    def __init__(self, own: Sequence[Folders], given: Iterable[GivenPath]) -> None:
        every_folder = set[str]().union(*own)
        # A tool deals photos out to train/ and test/ as it likes. Those count only
        # where the study's own photos are sorted so, or into test and control groups.
        is_sorted_so = len(every_folder) > 1 and every_folder & {*_SUBSETS, "control"}
        self._ignored = frozenset() if is_sorted_so else _SUBSETS
        self._patterns = {_pattern(folder) for folder in self.telling(every_folder)}
        self._given = set[str]().union(*(path.inner for path in given))

    def telling(self, folders: Iterable[str]) -> Folders:
        """Those of the folders that may say whose photo is inside."""
        return tuple(
            folder
            for folder in folders
            if folder not in self._ignored and not _KIND_OF_FILE.fullmatch(folder)
        )

    def is_like_a_study_folder(self, folder: str) -> bool:
        """P02 is like P01, even if no photo of P02 is there."""
        return _pattern(folder) in self._patterns

    def is_given(self, folder: str) -> bool:
        return folder in self._given


class Namesakes:
    """The photos of one name, by folder. A look-up never goes through them all."""

    def __init__(self, rules: FolderRules) -> None:
        self._rules = rules
        # Each key is the innermost folders of the photos under it.
        self._beneath: dict[Folders, list[int]] = defaultdict(list)
        self._complete: dict[Folders, list[int]] = defaultdict(list)
        self._added_folders: dict[Folders, set[str]] = defaultdict(set)
        self._further_out: dict[tuple[Folders, str], list[int]] = defaultdict(list)

    def add(self, position: int, own: Folders) -> None:
        """`own` ends with the folder that was added to the study."""
        folders = self._rules.telling(own)
        self._complete[folders].append(position)
        if self._rules.telling(own[-1:]):
            self._added_folders[folders[:-1]].add(folders[-1])
        for depth in range(len(folders) + 1):
            self._beneath[folders[:depth]].append(position)
            for outer in folders[depth:]:
                self._further_out[folders[:depth], outer].append(position)

    def find(self, path: GivenPath) -> list[int]:
        """The positions of the photos whose folders agree furthest with `path`."""
        inner = self._rules.telling(path.inner)
        folders = inner + self._rules.telling(path.outer)
        depth = 0
        while depth < len(folders) and folders[: depth + 1] in self._beneath:
            depth += 1
        agreed = folders[:depth]
        if depth == len(folders):
            return self._beneath[agreed]

        differing = folders[depth]
        is_outer = depth >= len(inner)
        if depth + 1 >= len(inner) and (agreed, differing) in self._further_out:
            return self._further_out[agreed, differing]  # a level was left out
        if agreed and agreed in self._complete:
            return self._complete[agreed]
        if self._rules.is_like_a_study_folder(differing):
            return []
        if is_outer:
            return self._beneath[agreed]
        if agreed in self._complete:
            return self._complete[agreed]
        if path.is_relative and not agreed:
            return []
        return self._in_renamed_folder(agreed)

    def _in_renamed_folder(self, agreed: Folders) -> list[int]:
        """The photos of which only the folder that was added has another name."""
        added_folders = self._added_folders.get(agreed, set())
        if len(added_folders) != 1:
            return []
        (added,) = added_folders
        if self._rules.is_given(added):  # so the file knows it by its own name
            return []
        return self._complete[(*agreed, added)]


def looks_like_sibling(folder: str, study_folder: str) -> bool:
    """Whether two folders, as they are spelt, may be those of two patients.

    So are P02 and P01, or Brown and Smith, but not "Export" or "my work" and Smith.
    """
    words = re.findall(r"[^\W\d_]+", folder.casefold())
    if any(_KIND_OF_FILE.fullmatch(word) or _WORK.fullmatch(word) for word in words):
        return False
    if re.search(r"\d", study_folder):
        return _pattern(folder.casefold()) == _pattern(study_folder.casefold())
    is_long_enough = len(folder) >= _SHORTEST_NAME
    return is_long_enough and _letter_cases(folder) == _letter_cases(study_folder)


def says_kind_of_file(folder: str) -> bool:
    """True for "images" and "train", which say nothing of whose photo is inside."""
    folded = folder.casefold()
    return folded in _SUBSETS or bool(_KIND_OF_FILE.fullmatch(folded))


def _letter_cases(folder: str) -> str:
    """ "Aa Aa" for "Ana Brown"."""
    marks = []
    for character in folder:
        if character.isalpha():
            marks.append("A" if character.isupper() else "a")
        else:
            marks.append(character)
    return "".join(mark for mark, _ in groupby(marks))


def _pattern(folder: str) -> str:
    return re.sub(r"\d+", "0", folder)
