"""study.toml as a sync tool may leave it, and the study's format."""

import shutil
import tomllib
from pathlib import Path

import pytest
from studies import make_study, read

from napari_dental.errors import UserError
from napari_dental.study import Protocol, Study

FROZEN = Path(__file__).parents[1] / "format_1" / "caries"
COPIES = [
    "study (Ben's conflicted copy 2026-03-01).toml",
    "study-LAPTOP-7Q2.toml",
    "study.sync-conflict-20260301-101500-ABCDEFG.toml",
    "study 2.toml",
    "study (1).toml",
    "study.toml.conflict1",
]


@pytest.fixture
def old_study(tmp_path):
    return Study(shutil.copytree(FROZEN, tmp_path / "old"))


def stored(study):
    return tomllib.loads((study.folder / "study.toml").read_text("utf-8"))


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("filling", [b"", b"\0" * 8])
def test_cut_off_at_any_byte_it_opens_as_itself_or_not_at_all(
    tmp_path, old_study, format, filling
):
    protocol = Protocol(
        scale="merged", purpose="label", quorum=12, gummy="3 mm é", synthetic=True
    )
    study = old_study if format == 1 else Study.create(tmp_path / "new", protocol)
    path = study.folder / "study.toml"
    whole = path.read_bytes()
    opened = []
    complaints = []
    for length in range(len(whole)):
        path.write_bytes(whole[:length] + filling)
        try:
            opened.append(Study(study.folder).protocol)
        except UserError as error:
            complaints.append(str(error))
    assert all("study.toml" in complaint for complaint in complaints)
    only_the_last_newline_is_missing = [] if filling else [study.protocol]
    assert opened == only_the_last_newline_is_missing


def test_a_cut_off_file_is_not_overwritten_by_a_change_of_rules(tmp_path):
    study = make_study(tmp_path, photos=0, scale="merged")
    (study.folder / "study.toml").write_bytes(b"")
    with pytest.raises(UserError, match="cut off"):
        study.amend(consensus="staple")
    assert (study.folder / "study.toml").read_bytes() == b""


def test_a_file_edited_in_notepad_still_opens(tmp_path):
    study = make_study(tmp_path, photos=0)
    path = study.folder / "study.toml"
    edited = path.read_text().replace("folds = 10\n", "") + "quorum = 3"
    path.write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Study(study.folder).protocol == study.protocol.with_changes(quorum=3)


@pytest.mark.parametrize("name", COPIES)
def test_a_conflicted_copy_is_named_with_what_differs(tmp_path, cli, name):
    study = make_study(tmp_path, photos=0)
    rules = (study.folder / "study.toml").read_text()
    (study.folder / name).write_text(rules.replace("majority", "staple"))
    (problem,) = cli("status", study.folder, "--json")["problems"]
    assert name in problem
    assert "by STAPLE, where the study has by majority" in problem


def test_a_conflicted_copy_is_named_beside_every_result(tmp_path, cli):
    study = make_study(tmp_path, detector="threshold")
    for photo in study.cases():
        for examiner in ("Ana", "Ben"):
            read(study, examiner, photo)
    (study.folder / COPIES[1]).write_text("")
    for command in ("status", "agreement", "consensus", "evaluate"):
        assert COPIES[1] in cli(command, study.folder).output, command


def test_a_study_with_only_a_conflicted_copy_says_so(tmp_path, cli):
    study = make_study(tmp_path, photos=0)
    (study.folder / "study.toml").rename(study.folder / COPIES[0])
    assert COPIES[0] in cli("status", study.folder, status=2).stderr


def test_a_new_study_is_format_2_and_for_measuring(tmp_path):
    study = Study.create(tmp_path / "study")
    assert stored(study).items() >= {"format": 2, "purpose": "measure"}.items()
    assert not study.protocol.offers_click_to_outline


def test_a_format_1_study_is_for_measuring_and_gains_no_setting(old_study, cli):
    before = stored(old_study)
    assert before["click_to_outline"]
    assert not old_study.protocol.offers_click_to_outline
    old_study.amend(consensus="majority")
    cli("retest", old_study.folder)
    assert stored(old_study) == before | {"consensus": "majority"}


def test_a_format_1_study_becomes_format_2_when_it_is_for_labelling(old_study):
    old_study.amend(purpose="label")
    assert stored(old_study)["format"] == 2
    assert Study(old_study.folder).protocol.offers_click_to_outline


def test_a_format_1_study_becomes_format_2_when_a_round_is_withdrawn(old_study, cli):
    before = stored(old_study)
    cli("round", old_study.folder, 2, "--withdraw")
    assert stored(old_study) == before | {"format": 2, "purpose": "measure"}
