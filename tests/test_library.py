"""The verbs at the top of the package."""

import doctest
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from studies import make_study, read, square, write_photo

import napari_dental as dental
from napari_dental.errors import UserError

SAMPLE_DATA = Path(__file__).parents[1] / "sample_data"
VERBS = [name for name in dental.__all__ if name.islower()]


@pytest.fixture(scope="module")
def demo(tmp_path_factory, sample_folder):
    """One copy of the sample, so that its detections are computed once."""
    return shutil.copytree(sample_folder, tmp_path_factory.mktemp("demo") / "study")


@pytest.mark.xdist_group("library")
@pytest.mark.parametrize("name", VERBS)
def test_a_verbs_example_gives_what_it_shows(name, demo, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE_DATA, tmp_path / "sample_data")
    (tmp_path / "napari-dental-demo").mkdir()
    study = shutil.move(demo, tmp_path / "napari-dental-demo/study")
    monkeypatch.chdir(tmp_path)
    docstring = getattr(dental, name).__doc__
    example = doctest.DocTestParser().get_doctest(docstring, {}, name, None, 0)
    try:
        outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    finally:
        shutil.move(study, demo)
    assert "Parameters" in docstring
    assert outcome.attempted > 1
    assert outcome.failed == 0


def test_the_package_lists_its_verbs_without_loading_them():
    code = (
        "import sys, napari_dental; print(dir(napari_dental), 'numpy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "'measure_agreement'" in printed
    assert printed.strip().endswith("False")


def test_the_verbs_give_the_commands_figures(sample, cli):
    overall = dental.measure_agreement(sample).tables["All examiners"]
    kappa = overall.set_index("Statistic").loc["Fleiss' kappa"]
    printed = cli("agreement", sample.folder, "--json")["fleiss_kappa"]
    assert kappa["On ICDAS codes"] == printed["value"]
    assert kappa["On ICDAS codes: 95% low"] == printed["low"]


def test_a_notebook_shows_users_names_as_text(tmp_path):
    table = tmp_path / "grades.csv"
    rows = [f"t{n},{n},{n}" for n in range(7)]
    table.write_text("\n".join(["photo,A&B,Ben", *rows]))
    page = dental.measure_agreement(str(table))._repr_html_()
    assert "<td>A&amp;B</td>" in page
    assert "<h4>All examiners</h4>" in page


def test_an_unreadable_photo_is_warned_of_and_the_rest_are_added(tmp_path):
    write_photo(tmp_path / "photos" / "good.png")
    (tmp_path / "photos" / "bad.jpg").write_bytes(b"no picture")
    with pytest.warns(UserWarning, match=r"bad\.jpg"):
        study = dental.new_study(tmp_path / "study", tmp_path / "photos")
    assert [photo.name for photo in study.cases()] == ["good"]


def test_an_unknown_scale_is_refused_before_anything_is_made(tmp_path):
    with pytest.raises(UserError, match="choose from icdas"):
        dental.new_study(tmp_path / "study", SAMPLE_DATA / "photos", scale="ICDAS II")
    assert not (tmp_path / "study").exists()


def test_a_disputed_photo_has_a_reason_in_place_of_a_grade(tmp_path):
    study = make_study(tmp_path, 2, scale="merged")
    agreed, disputed = study.cases()
    for examiner in ("Ana", "Ben"):
        read(study, examiner, agreed, square(label=2))
    read(study, "Ana", disputed, square())
    read(study, "Ben", disputed)
    grades = dental.reference_grades(str(study.folder)).fillna("")
    assert grades["grade"].tolist() == ["cavitated", ""]
    assert grades["why"].tolist() == ["", "disputed (tie on presence)"]
