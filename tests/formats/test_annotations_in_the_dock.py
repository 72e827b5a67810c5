"""A CVAT export, through the real dock and on into a study's results."""

import zipfile

from annotation_samples import grades
from studies import make_study, read, square

POINTS = 'points="50,10;70,10;70,30;50,30"'
GRADE = '<attribute name="ICDAS">4</attribute>'
EXPORT = f"""<annotations>
<image name="t00.png"><polygon label="Zahn" {POINTS}>{GRADE}</polygon></image>
<image name="t01.png"><polygon label="ICDAS 2" {POINTS}/></image>
<image name="t02.png"><polyline label="ICDAS 2" {POINTS}/></image>
</annotations>"""


def test_a_cvat_export_comes_in_and_goes_back(user, tmp_path):
    study = make_study(tmp_path, 3)
    (tmp_path / "annotations.xml").write_text(EXPORT)
    user.open(study)
    user.press("Add photos, import, export")
    panel = user.step.exchange
    user.type(panel.importer.examiner.lineEdit(), "Ana")
    user.will_choose(tmp_path / "annotations.xml")
    user.press("From a file")
    panel.importer.questions.meanings["Zahn ICDAS 4"].setCurrentText("tooth")
    user.press("Check what will be imported")
    assert "Skipped photo t02" in user.reads()
    user.press("Import 2 readings")
    assert grades(study) == {"t00": 4, "t01": 2}

    panel.of.setCurrentText("Ana")
    panel.format.setCurrentText("CVAT")
    user.will_choose(tmp_path)
    user.press("Export…")
    with zipfile.ZipFile(tmp_path / "Ana cvat.zip") as archive:
        assert "images/default/t01.png" in archive.namelist()


def test_a_graded_tooth_counts_in_agreement_and_consensus(cli, bring, tmp_path):
    study = make_study(tmp_path, 3)
    bring({"annotations.xml": EXPORT}, "--map", "Zahn=tooth", status=1)
    for photo in study.photos.all():
        read(study, "Bo", photo, square(label=4))
    assert "Ana" in cli("agreement", study.folder).output
    exported = cli("export", study.folder, tmp_path / "out", "--of", "Ana", "--json")
    assert exported["left_out"]["a grade but no outline"] == ["t00"]
    cli("export", study.folder, tmp_path / "both", "--of", "consensus")
