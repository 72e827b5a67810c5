"""A colleague's copy follows the main study's corrections, pack by pack."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

from studies import make_study, read

from napari_dental.study import Study
from napari_dental.study.corrections.editing import plan_edits
from napari_dental.study.corrections.excluding import bring_back_photos, exclude_photos
from napari_dental.study.history import Signature
from napari_dental.study.packs import (
    collect_readings,
    pack_photos,
    pack_readings,
    unpack_photos,
)
from napari_dental.study.readings.worklist import Worklist
from napari_dental.study.rounds import Round

FORMAT_1 = Path(__file__).parents[1] / "format_1"


def new_pack(study):
    packs = list(study.folder.parent.glob("*.dentalpack"))
    out = study.folder.with_name(f"{len(packs)}.dentalpack")
    pack_photos(study, out)
    return out


def queue(study, round=1):
    return {photo.id for photo in Worklist(study, "Cy", round).photos}


def test_an_excluded_photo_leaves_the_queue_until_it_is_brought_back(tmp_path):
    study = make_study(tmp_path)
    face, second, third = study.cases()
    study.add_round(Round(kind="re-test", photos=[face.id, second.id]))
    first_pack = new_pack(study)
    copy = unpack_photos(first_pack, tmp_path / "copy")
    read(copy, "Cy", face)

    exclude_photos(study, [face], Signature(why="Mrs Smith's face"))
    second_pack = new_pack(study)
    assert b"Smith" not in second_pack.read_bytes()
    for pack in (second_pack, first_pack):
        copy = unpack_photos(pack, copy.folder)
        assert queue(copy) == {second.id, third.id}
        assert queue(copy, round=2) == {second.id}
    for pack in (second_pack, first_pack):
        latecomer = unpack_photos(pack, tmp_path / "latecomer")
        assert queue(latecomer) == {second.id, third.id}

    bring_back_photos(study, [face])
    for pack in (new_pack(study), second_pack):
        copy = unpack_photos(pack, copy.folder)
        assert face.id in queue(copy)
    assert copy.readings.get("Cy", face.id)
    assert len(unpack_photos(second_pack, study.folder).cases()) == 3


def test_a_corrected_tooth_follows(tmp_path):
    study = make_study(tmp_path)
    photo = study.cases()[0]
    first_pack = new_pack(study)
    copy = unpack_photos(first_pack, tmp_path / "copy")
    plan_edits(study, {photo.id: {"tooth": 46, "patient": "P07"}}).carry_out()
    for pack in (new_pack(study), first_pack):
        unpack_photos(pack, copy.folder)
        unpack_photos(pack, study.folder)
        assert copy.photos.get(photo.id).tooth == study.photos.get(photo.id).tooth == 46
    assert copy.photos.get(photo.id).patient is None


def test_readings_sent_under_a_former_name_reach_their_examiner(tmp_path):
    study = make_study(tmp_path)
    study.roster.plan_addition("Anna").carry_out()
    copy = unpack_photos(new_pack(study), tmp_path / "copy")
    photo = copy.cases()[0]
    read(copy, "Anna", photo)
    study.roster.plan_rename("Anna", "Ana Ruiz").carry_out()

    pack_readings(copy, "Anna", tmp_path / "answers.zip")

    assert collect_readings(study, tmp_path / "answers.zip").new == 1
    assert study.readings.get("Ana Ruiz", photo.id)
    assert study.roster.names() == ["Ana Ruiz"]


def test_a_study_of_format_1_writes_packs_that_the_first_release_reads(tmp_path):
    study = Study(shutil.copytree(FORMAT_1 / "caries", tmp_path / "caries"))
    contents = json.loads(ZipFile(new_pack(study)).read("contents.json"))
    assert list(contents) == ["protocol", "photos", "rounds", "readings"]
