"""The answers of models that were run outside the study, in ``answers/``.

Each import is a new file with all that the model has answered so far. The history says
which file is in force, so an import is replaced or undone without any being rewritten.
"""

import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from napari_dental.core.answer import Answer
from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count
from napari_dental.errors import UserError
from napari_dental.study.history.correction import Correction, Signature
from napari_dental.study.history.log import History
from napari_dental.study.readings.examiner_names import name_key
from napari_dental.study.rules.protocol import require_format_2
from napari_dental.study.storage.records import PhotoId

if TYPE_CHECKING:
    from napari_dental.study.folder import Study

FOLDER = "answers"


class StoredAnswers(Frozen):
    photos: dict[PhotoId, Answer]


class ModelImported(Correction):
    kind = "model imported"

    name: str
    file: str = Field(pattern=r"^model[0-9]{10}$")
    """The key of its `StoredAnswers`. It must not look like a photo's id."""
    source: str
    """What kind of file they came from. Its name could be a patient's."""
    replaces: bool = False
    photos: tuple[PhotoId, ...]

    def describe(self, study: "Study") -> str:
        answers = count(len(self.photos), "answer")
        what = f"{answers} by the model {self.name}, from {self.source}"
        return (
            f"Replaced an import with {what}." if self.replaces else f"Imported {what}."
        )

    def describe_for_report(self) -> str | None:
        if not self.replaces:
            return None
        photos = count(len(self.photos), "photo")
        return f"The answers of the model {self.name} were replaced, on {photos}."

    def still_holds(self, study: "Study") -> bool:
        return self in imports_in_force(study.history).values()

    def effect_of_redoing(self, study: "Study") -> str:
        check_not_an_examiner(study, self.name)
        return super().effect_of_redoing(study)


def imports_in_force(history: History) -> dict[str, ModelImported]:
    """Each model's latest import, by the `name_key` of its name."""
    return {name_key(each.name): each for each in history.in_force(ModelImported)}


def check_not_a_model(history: History, name: str) -> None:
    """Refuse an examiner's name that a model has."""
    imported = imports_in_force(history).get(name_key(name))
    if imported:
        raise UserError(
            f"{imported.name} is a model in this study, and a model never votes; give "
            "the examiner another name."
        )


def check_not_an_examiner(study: "Study", name: str) -> None:
    """Refuse a model's name that an examiner has, or once had."""
    examiner = study.readings.examiner(name)
    if examiner in study.roster.standings():
        raise UserError(
            f"{examiner} is an examiner in this study; give the model another name."
        )


def read_answers(study: "Study", imported: ModelImported) -> dict[str, Answer]:
    """All that the model had answered by then, by photo id."""
    records = study.records(FOLDER, StoredAnswers)
    stored = records.get(imported.file)
    if stored is None:
        raise UserError(
            f"The answers of {imported.name} are missing from {records.folder}; wait "
            "for the shared folder to catch up, or import them again with --replace."
        )
    return stored.photos


def write_answers(
    study: "Study",
    name: str,
    answers: Mapping[str, Answer],
    new: tuple[str, ...],
    *,
    source: str,
    replaces: bool,
    signature: Signature,
) -> None:
    """Put all of a model's `answers` in force. `new` are the ids that this adds."""
    require_format_2(study.folder)
    file = f"model{secrets.randbelow(10**10):010}"
    study.records(FOLDER, StoredAnswers).put(file, StoredAnswers(photos=answers))
    record = ModelImported(
        name=name, file=file, source=source, replaces=replaces, photos=new
    )
    study.history.record(record, signature)
