"""Packs that are broken, too large, or hold more than was expected."""

import tracemalloc
import zipfile

import pytest
from studies import make_study, read, square

from napari_dental.study import Reading, Study
from napari_dental.study.packs import PackedReading, write_readings
from napari_dental.study.packs.archive import opened_pack
from napari_dental.study.rules.change_log import Change


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path)


@pytest.fixture
def pack(study, tmp_path, cli):
    cli("pack", study.folder, tmp_path / "photos.dentalpack")
    return tmp_path / "photos.dentalpack"


@pytest.fixture
def away(pack, tmp_path, cli):
    cli("unpack", pack, tmp_path / "away")
    return Study(tmp_path / "away")


def rezip(pack, out, compression=zipfile.ZIP_STORED, replaced=None):
    with zipfile.ZipFile(pack) as old, zipfile.ZipFile(out, "w", compression) as new:
        for name in old.namelist():
            new.writestr(name, (replaced or {}).get(name, old.read(name)))
    return out


@pytest.mark.parametrize("kept", [0, 500, -5, None])
def test_a_broken_photo_is_never_packed(study, pack, cli, kept):
    earlier = pack.read_bytes()
    path = study.photos.path(study.cases()[1])
    content = path.read_bytes()
    path.unlink()
    if kept is not None:
        path.write_bytes(content[:kept])
    assert "t01 is damaged" in cli("pack", study.folder, pack, status=2).stderr
    assert pack.read_bytes() == earlier


@pytest.mark.parametrize("suffix", [".png", ".json"])
def test_a_later_pack_repairs_a_photo(away, pack, cli, suffix):
    photo = away.cases()[0]
    reading = read(away, "Dee", photo)
    path = away.photos.path(photo).with_suffix(suffix)
    whole = path.read_bytes()
    path.write_bytes(whole[:30])
    cli("unpack", pack, away.folder)
    assert (path.read_bytes(), away.readings.get("Dee", photo.id)) == (whole, reading)


def test_an_empty_photo_in_an_old_pack_is_not_unpacked(study, pack, tmp_path, cli):
    name = study.photos.path(study.cases()[0]).name
    broken = rezip(pack, tmp_path / "old", replaced={name: b""})
    assert "1 damaged photo" in cli("unpack", broken, tmp_path / "new", status=2).stderr
    assert len(Study(tmp_path / "new").cases()) == 2
    assert cli("unpack", pack, tmp_path / "new", "--json") == {"photos": 3}


def test_a_pack_that_was_zipped_anew_opens(pack, tmp_path, cli):
    smaller = rezip(pack, tmp_path / "smaller", zipfile.ZIP_DEFLATED)
    assert cli("unpack", smaller, tmp_path / "new", "--json") == {"photos": 3}


@pytest.mark.parametrize("member", ["contents.json", "a photo"])
def test_a_pack_that_inflates_hugely_is_refused_unread(
    study, pack, tmp_path, cli, member
):
    if member == "a photo":
        member = study.photos.path(study.cases()[0]).name
    huge = rezip(
        pack, tmp_path / "huge", zipfile.ZIP_DEFLATED, {member: bytes(3 * 10**7)}
    )
    tracemalloc.start()
    message = cli("unpack", huge, tmp_path / "new", status=2).stderr
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "far more than a reading pack" in message
    assert peak < 10**7
    assert not (tmp_path / "new").exists()


def test_millions_of_values_are_refused_unparsed(study, pack, tmp_path, cli):
    values = b'{"photos":[' + b"0," * 3_000_000 + b"0]}"
    huge = rezip(pack, tmp_path / "huge", replaced={"contents.json": values})
    assert "far more" in cli("collect", study.folder, huge, status=2).stderr


def test_six_thousand_photos_read_twice_are_within_the_limits(study, tmp_path):
    blind = Reading(
        examiner="Dee", status="done", grade=0, tooth=square(side=2), edits={"a": 1}
    )
    edited = blind.with_changes(
        saw=("Ana",), blind_answer=blind, grade=1, lesions=square(side=2)
    )
    readings = [
        PackedReading(photo=f"{n:012x}", round=round, reading=edited)
        for n in range(6000)
        for round in (1, 2)
    ]
    write_readings(tmp_path / "many", study, readings)
    with opened_pack(tmp_path / "many") as (_, contents):
        assert len(contents.readings) == 12_000


def test_an_examiners_own_round_never_lands_in_ours(study, away, tmp_path, cli):
    for photo in study.cases():
        read(study, "Ana", photo)
        read(away, "Dee", photo)
    cli("retest", study.folder, "--percent", 100)
    cli("retest", away.folder, "--percent", 1)
    read(away, "Dee", away.photos.get(*away.rounds()[2].photos), round=2)
    cli("pack", away.folder, tmp_path / "back", "--readings-of", "Dee")
    collected = cli("collect", study.folder, tmp_path / "back", "--json")
    assert (collected["new"], collected["left_out"]) == (3, 1)
    assert not study.readings.photos_opened("Dee", 2)


def test_a_withdrawn_round_ends_everywhere_and_keeps_its_readings(
    study, away, pack, tmp_path, cli
):
    photo = study.cases()[0]
    read(study, "Ana", photo)
    cli("retest", study.folder)
    for change in (None, Change(round_withdrawn=2)):
        if change:
            read(away, "Dee", photo, round=2)
            study.carry_out(change)
        cli("pack", study.folder, pack)
        cli("unpack", pack, away.folder)
        assert away.rounds() == study.rounds()
    cli("pack", away.folder, tmp_path / "back", "--readings-of", "Dee")
    assert cli("collect", study.folder, tmp_path / "back", "--json")["new"] == 1


def test_both_sides_of_a_conflict_are_sent(study, away, tmp_path, cli):
    photo = away.cases()[0]
    read(away, "Dee", photo)
    away.readings.keep_conflict(
        photo.id, Reading(examiner="Dee", status="done", grade=3)
    )
    cli("pack", away.folder, tmp_path / "back", "--readings-of", "Dee")
    collected = cli("collect", study.folder, tmp_path / "back", "--json")
    assert (collected["new"], collected["conflicts"]) == (1, 1)
