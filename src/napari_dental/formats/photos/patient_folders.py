"""Whether a table's patient is the one whose folder a photo lies in.

Cameras number their files alike, so the row "P02, IMG_1" is not about P01/IMG_1.jpg.
But most folders are no patient's, and those must not stand in a row's way.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from napari_dental.formats.photos.folders import Folders

PatientId = tuple[str, ...]
"""An id's words and numbers, so that P01, p-1 and P 001 are equal."""

_PERSON_WORDS = {"p", "pt", "pat", "patient", "subject", "sub", "case", "child", "id"}
_YEAR = re.compile(r"(19|20)\d\d")
_MOST_PATIENTS_IN_OWN_FOLDER = 2  # with more, "3" is a grade, a tooth or a batch


def patient_id(text: str | None) -> PatientId:
    parts = re.findall(r"[^\W\d_]+|\d+", (text or "").casefold())
    return tuple(re.sub(r"^0+(?=\d)", "", part) for part in parts)


class PatientFolders:
    """Whom each photo belongs to, by its recorded patient or else by its folders."""

    def __init__(
        self, folders: Sequence[Folders], recorded: Sequence[str | None]
    ) -> None:
        """Each photo's telling folders, and its patient if the study has one."""
        self._folders = folders
        self._recorded = recorded
        self._ids: list[set[PatientId]] = []
        self._photos_of: dict[PatientId, set[int]] = defaultdict(set)
        self._rows_in: dict[PatientId, set[PatientId]] = defaultdict(set)
        self._table_patients: set[PatientId] = set()
        for position, patient in enumerate(recorded):
            ids = {patient_id(patient)} if patient else _ids_in(folders[position])
            self._ids.append(ids)
            for each in ids:
                self._photos_of[each].add(position)

    def photos_of(self, patient: PatientId) -> set[int]:
        return self._photos_of.get(patient, set())

    def note_row(self, patient: PatientId, photos: Sequence[int]) -> None:
        """Learn from a row, and the photos that have its name. Give all rows first."""
        self._table_patients.add(patient)
        if len(photos) == 1:
            for each in self._ids[photos[0]]:
                self._rows_in[each].add(patient)

    def is_anothers(self, photo: int, patient: PatientId) -> bool:
        """Whether a photo with no recorded patient lies in another one's folder."""
        if self._recorded[photo] or patient in self._ids[photo]:
            return False
        if self._is_number_of_a_person(photo, patient):
            return False
        has_own_folder = patient in self._photos_of and not _is_number(patient)
        if has_own_folder and self._folders[photo]:
            return True
        return any(self._is_rival(each, patient) for each in self._ids[photo])

    def _is_number_of_a_person(self, photo: int, patient: PatientId) -> bool:
        """The folder of P01 may be called "01" or "Patient 1"."""
        is_prefixed = len(patient) == 2 and patient[0] in _PERSON_WORDS
        return is_prefixed and patient[1:] in self._ids[photo]

    def _is_rival(self, folder_id: PatientId, patient: PatientId) -> bool:
        if _is_number(folder_id):
            is_shared = len(self._rows_in[folder_id]) > _MOST_PATIENTS_IN_OWN_FOLDER
            if is_shared or _YEAR.fullmatch(folder_id[0]):
                return False
        return folder_id in self._table_patients or _form(folder_id) == _form(patient)


def _ids_in(folders: Folders) -> set[PatientId]:
    """The ids that folders may stand for: "P01 upper" gives itself, P01 and 1."""
    ids = set()
    for folder in folders:
        parts = patient_id(folder)
        ids.add(parts)
        for word, number in pairwise(parts):
            if number.isdecimal() and not word.isdecimal():
                ids.add((word, number))
            if number.isdecimal() and word in _PERSON_WORDS:
                ids.add((number,))
    return ids - {()}


def _is_number(id: PatientId) -> bool:
    return len(id) == 1 and id[0].isdecimal()


def _form(id: PatientId) -> PatientId:
    """Equal for P01 and P02."""
    return tuple("0" if part.isdecimal() else part for part in id)
