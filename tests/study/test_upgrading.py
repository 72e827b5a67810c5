"""A format 1 study becomes format 2 only when it must, and is whole at every point."""

import itertools
import shutil
from pathlib import Path

import pytest

from napari_dental.study import Study
from napari_dental.study.corrections.editing import plan_edits
from napari_dental.study.corrections.excluding import exclude_photos
from napari_dental.study.history import Signature
from napari_dental.study.rounds.planning import withdraw_round

FROZEN = Path(__file__).parents[1] / "format_1"


class Killed(BaseException):
    pass


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def state(folder):
    study = Study(folder)
    return study.cases(), study.rounds(), study.problems()


@pytest.mark.parametrize("kind", ["caries", "smiles"])
def test_looking_at_corrections_changes_nothing(kind, tmp_path, cli):
    folder = shutil.copytree(FROZEN / kind, tmp_path / kind)
    name = Study(folder).cases()[0].name
    table = tmp_path / "table.csv"
    table.write_text(f"photo,patient\n{name},P99\n")
    assert cli("update", folder, table, "--dry-run", "--json")["changes"]
    cli("history", folder)
    cli("status", folder)
    cli("exclude", folder, name, "--undo")
    cli("exclude", folder, "no such photo", "--why", "dark", status=2)
    assert contents(folder) == contents(FROZEN / kind)

    assert "upgraded to format 2" in cli("update", folder, table).stderr
    assert "upgraded" not in cli("exclude", folder, name, "--why", "dark").stderr


def test_a_pack_of_the_first_release_is_collected_after_the_upgrade(tmp_path, cli):
    pack = FROZEN / "readings.dentalpack"
    collected = []
    for name in ("kept", "upgraded"):
        study = Study(shutil.copytree(FROZEN / "caries", tmp_path / name))
        if name == "upgraded":
            exclude_photos(study, study.cases(), Signature(why="dark"))
        collected.append(cli("collect", study.folder, pack, "--json"))
    assert collected[0] == collected[1]


@pytest.mark.parametrize(
    "correct",
    [
        lambda study: exclude_photos(study, study.cases()[:3], Signature(why="dark")),
        lambda study: plan_edits(
            study, {photo.id: {"patient": "P99"} for photo in study.cases()}
        ).carry_out(),
        lambda study: withdraw_round(study, 2),
    ],
    ids=["exclusion", "edit", "withdrawal"],
)
def test_a_kill_at_any_write_leaves_the_study_as_before_or_after(
    correct, tmp_path, monkeypatch
):
    before = state(FROZEN / "caries")
    finished = shutil.copytree(FROZEN / "caries", tmp_path / "finished")
    correct(Study(finished))
    after = state(finished)
    assert after != before
    replace = Path.replace

    for writes_allowed in itertools.count():
        folder = shutil.copytree(FROZEN / "caries", tmp_path / str(writes_allowed))
        writes = []

        def replace_until_killed(old, new, writes=writes, allowed=writes_allowed):
            if len(writes) == allowed:
                raise Killed
            writes.append(new)
            return replace(old, new)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_until_killed)
            try:
                correct(Study(folder))
            except Killed:
                pass
            else:
                break
        assert state(folder) == before
        is_upgraded = Study(folder).protocol.format == 2
        assert is_upgraded or contents(folder) == contents(FROZEN / "caries")
        correct(Study(folder))
        assert state(folder) == after
    assert writes_allowed >= 2
