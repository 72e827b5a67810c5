"""Finding all that erasing a patient will remove, before anything is."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_dental.core.wording import count, listing
from napari_dental.errors import UserError
from napari_dental.imaging.copying import stored_fingerprint
from napari_dental.study.damage import MOST_NAMED
from napari_dental.study.erasure.inventory import (
    FolderListing,
    content_of,
    list_folders,
)
from napari_dental.study.erasure.markers import (
    Erasure,
    Mention,
    path_hash,
    picture_hash,
)
from napari_dental.study.erasure.other_files import other_files
from napari_dental.study.erasure.patient_photos import ids_like, patients, photos_of
from napari_dental.study.erasure.records import PatientWords, without_photos
from napari_dental.study.folder import Study
from napari_dental.study.photos import Photo
from napari_dental.study.results import PHOTOS_USED
from napari_dental.study.storage.records import is_record_name, photo_id_in

OUT_OF_REACH = (
    "the original photos and your table of them",
    "packs, reports and exports that were sent or saved elsewhere (a new pack erases "
    "the patient at a colleague's too)",
    "backups, and the shared folder's own history and recycle bin",
    "anything about the patient that was typed in a note on somebody else's photo",
)

_MODEL_RECORDS = {"detector.json", "classifier.json"}
"""A trained model's record, which lists the photos that it learnt from."""
_LEFT_BY_A_CRASH = re.compile(r"(^|/)\.([0-9a-f]{12}\.tmp$|[a-z]+-[0-9a-f]{12}/)")


@dataclass(frozen=True)
class ErasurePlan:
    """What erasing a patient will do. `erasing.erase` carries it out."""

    patient: str | None
    """None for a photo that has no patient."""
    photos: list[Photo]
    marker: Erasure
    readings: int
    """With every round, and with set-aside and conflicting versions."""
    decisions: int
    tags: int
    models: int
    loses_model_in_use: bool
    outputs: list[str]
    """The reports and packs of photos that were saved within the study's folder."""
    stays: list[str]
    """A sentence on each thing in the study that stays, but should be looked at."""

    @property
    def subject(self) -> str:
        if self.patient:
            return f"patient {self.patient}"
        return f"the patient of {listing(photo.name for photo in self.photos)}"

    def what_goes(self) -> list[str]:
        photos = count(self.marker.photo_count, "photo")
        names = listing((photo.name for photo in self.photos), MOST_NAMED)
        lines = [f"{photos}: {names}" if names else photos]
        if self.readings:
            lines.append(f"{count(self.readings, 'reading')}, counting every version")
        if self.decisions:
            lines.append(f"{count(self.decisions, 'decision')} of the panel")
        if self.tags:
            lines.append(f"{count(self.tags, 'tag')} from the review")
        if self.models:
            models = f"{count(self.models, 'model')} trained on their photos"
            if self.loses_model_in_use:
                models += ", so the study goes back to the shipped model"
            lines.append(models)
        if self.outputs:
            lines.append(f"saved in the study's folder: {listing(self.outputs)}")
        lines.append(
            "their places in rounds and the history, and results that used them"
        )
        return lines

    def outcome(self) -> str:
        """What was done, without naming the patient."""
        sentences = [self.marker.summary()]
        if self.loses_model_in_use:
            sentences.append(
                "The study's own model had learnt from them and has gone, so the "
                "shipped model is used again."
            )
        sentences.append("Send a new pack to any colleague who has one.")
        return " ".join(sentences)


def plan_erasure(
    study: Study, patient: str | None, photos: Sequence[Photo] = ()
) -> ErasurePlan:
    """What would go with a patient or, without one, with these photos.

    Nothing is written.
    """
    root = study.folder
    study.reload_protocol()
    theirs = photos_of(study, patient, photos)
    words = PatientWords(patient, [photo.name for photo in theirs.photos])
    folders = list(list_folders(root))
    their_results = [folder for folder in folders if folder.result_used(theirs.ids)]
    kept = [folder for folder in folders if folder not in their_results]
    mentions, damaged = _find_mentions(root, kept, theirs.ids, words)
    if not theirs.ids and not any(mention.span is None for mention in mentions):
        raise _no_such_patient(study, patient or "")

    readings = _count_files(folders, "readings", theirs.ids)
    decisions = _count_files(folders, "decisions", theirs.ids)
    others = other_files(root, folders, theirs.ids)
    unfinished = [*damaged, *others.outputs, *_left_by_crashes(root, folders)]
    if readings or decisions:  # nothing is trained on a photo without a grade
        unfinished += _results_of_unknown_photos(kept)
    marker = Erasure(
        photos=sorted(theirs.ids),
        pictures=_picture_hashes(study, theirs.photos),
        results=[folder.path.name for folder in their_results],
        mentions=mentions,
        unfinished=[path_hash(root, path) for path in unfinished],
    )
    return ErasurePlan(
        patient=patient.strip() if patient else None,
        photos=theirs.photos,
        marker=marker,
        readings=readings,
        decisions=decisions,
        tags=_count_files(folders, "tags", theirs.ids),
        models=sum(_is_model(folder) for folder in their_results),
        loses_model_in_use=study.protocol.tuned_model in marker.results,
        outputs=others.output_names,
        stays=[*theirs.doubts, *_refiled_photos(study, mentions), *others.remarks()],
    )


def _no_such_patient(study: Study, patient: str) -> UserError:
    alike = ids_like(patient, patients(study))
    cure = f"did you mean {listing(alike)}?" if alike else "check the id."
    return UserError(f"{study.folder.name} has no patient '{patient}'; {cure}")


def _count_files(
    folders: Iterable[FolderListing], entry: str, photos: Collection[str]
) -> int:
    return sum(
        len(folder.files_of(photos)) for folder in folders if folder.entry == entry
    )


def _is_model(folder: FolderListing) -> bool:
    return bool(_MODEL_RECORDS.intersection(folder.names))


def _picture_hashes(study: Study, photos: Iterable[Photo]) -> list[str]:
    hashes = []
    for photo in photos:
        fingerprint = photo.fingerprint
        if not fingerprint and study.photos.is_whole(photo):
            fingerprint = stored_fingerprint(study.photos.path(photo))
        if fingerprint:
            hashes.append(picture_hash(fingerprint))
    return hashes


def _left_by_crashes(root: Path, folders: Iterable[FolderListing]) -> list[Path]:
    """Hidden files that were still being written. Nothing tells whose they are."""
    paths = []
    for folder in folders:
        place = folder.path.relative_to(root).as_posix()
        for name in folder.names:
            if _LEFT_BY_A_CRASH.search(f"{place}/{name}"):
                paths.append(folder.path / name)
    return paths


def _results_of_unknown_photos(folders: Iterable[FolderListing]) -> list[Path]:
    """The results of format 1 that do not say which photos they used."""
    paths = []
    for folder in folders:
        if PHOTOS_USED not in folder.names and not _is_model(folder):
            paths += folder.whole_study_results()
    return paths


def _find_mentions(
    root: Path,
    folders: Iterable[FolderListing],
    photos: Collection[str],
    words: PatientWords,
) -> tuple[list[Mention], list[Path]]:
    """Where the records that stay name the patient, and the damaged ones that do."""
    mentions = []
    damaged = []
    for folder in folders:
        paths = [*folder.shared_records(), *folder.whole_study_results()]
        if folder.entry in ("photos", "decisions"):
            for name in filter(is_record_name, folder.names):
                if photo_id_in(name) not in (None, *photos):
                    paths.append(folder.path / name)
        for path in paths:
            content = content_of(path)
            try:
                record = without_photos(json.loads(content), photos)
            except ValueError:
                if photo_id_in(path.name) and folder.entry in ("photos", "decisions"):
                    continue  # it is another patient's
                if words.are_in(content.decode(errors="replace")):
                    damaged.append(path)
                continue
            file = path.relative_to(root).as_posix()
            if folder.entry == "photos" and words.is_patient_of(record):
                # It was first filed under them, and may have been named after them.
                mentions += words.mentions(file, record, ("name", "source"))
            else:
                mentions += words.mentions(file, record)
    return mentions, damaged


def _refiled_photos(study: Study, mentions: Iterable[Mention]) -> list[str]:
    """A sentence on the photos that were filed under the patient, and are no longer."""
    ids = set()
    for mention in mentions:
        if mention.span is None:
            ids.add(photo_id_in(mention.file))
            ids.update(key for key in mention.keys if isinstance(key, str))
    names = [photo.name for photo in study.photos.all() if photo.id in ids]
    if not names:
        return []
    return [
        f"{listing(names)}: once filed under this patient, but no longer. Only the id "
        "is removed from the record."
    ]
