"""Photographs every step and dialog, empty, busy and filled, and names what is clipped.

python benchmarks/screens.py FOLDER [TOUR ...]

Each state is taken at 1366x768 and 1920x1080, in the dark and the light theme, so the
screen must be that large. The studies are kept in FOLDER with their results, which
makes a second run quick. The smile tours show photos of NAPARI_DENTAL_DATA.
"""

import argparse
import errno
import os
import shutil
import tempfile
from pathlib import Path

import napari
import numpy as np
from posing import Photographer
from qtpy.QtCore import QSettings, Qt
from qtpy.QtWidgets import QApplication

from napari_dental.agreement.reference import references
from napari_dental.imaging import png_copy
from napari_dental.sample import make_sample
from napari_dental.study import Protocol, Reading, Study
from napari_dental.study.photos import photo_id
from napari_dental.study.readings.reading import Ruler
from napari_dental.widgets.common.name_list import NameList
from napari_dental.widgets.study.handover_choice import HandoverChoice

LONG_NAMES = [
    f"Dr {given} {family}"
    for given in ("Maria-Alexandra", "Bartholomew")
    for family in (
        "Papadopoulou-Whitfield",
        "Venkataraghavan Subramaniam",
        "van der Westhuizen-Okonkwo",
        "Fernández de Córdoba y Núñez",
        "Featherstonehaugh-Nakamura",
    )
]
CROWDED_PHOTOS = 24
FACES = 8
ASSISTED_PERCENT = 15
FINE_TUNING_STEPS = 3  # enough to have a result to look at
UNTIL_SMILING = 13_000  # milliseconds
FORMAT_1_STUDY = Path(__file__).parents[1] / "tests/format_1/caries"
ONE_MM_A_PIXEL = Ruler(start=(0, 0), end=(0, 10), millimetres=10)
NOISE = [-1, 0, 0, 0, 1]  # grades by which a simulated answer is off


class Studies:
    """The tours' studies, each made when it is first wanted."""

    def __init__(self, kept, scratch):
        self._kept = kept
        self.scratch = scratch
        self._rng = np.random.default_rng(0)

    def sample(self):
        return make_sample(self._kept / "Sample study")

    def copy_of(self, study):
        """One that a tour may change."""
        parent = Path(tempfile.mkdtemp(dir=self.scratch))
        return Study(shutil.copytree(study.folder, parent / study.folder.name))

    def empty(self, scale, **protocol):
        parent = Path(tempfile.mkdtemp(dir=self.scratch))
        return Study.create(parent / "New study", Protocol(scale=scale, **protocol))

    def crowded(self, scale):
        """Some of the sample's teeth, read by ten examiners with long names."""
        folder = self._kept / f"Ten examiners on {scale}, autumn term, second site"
        if folder.exists():
            return Study(folder)
        sample = self.sample()
        study = Study.create(folder, Protocol(scale=scale, synthetic=True))
        for photo in sample.cases()[:CROWDED_PHOTOS]:
            copy = png_copy(sample.photos.pixels(photo))
            details = {"name": photo.name, "patient": photo.patient}
            stored = study.photos.store(
                photo_id(copy.content), copy, tooth=photo.tooth, **details
            )
            for name in LONG_NAMES:
                like = self._rng.choice(sample.readings.examiners())
                reading = sample.readings.get(like, photo.id)
                study.readings.save(stored.id, _as_read_by(name, reading, study))
        return study

    def smiles(self):
        from enlarged import DATA

        from napari_dental.networks.recipes.smile_models import paper_study

        folder = self._kept / "Smiles"
        if folder.exists():
            return Study(folder)
        labelled = paper_study(DATA, folder)
        for photo, label in zip(labelled.photos, labelled.labels, strict=True):
            said = label if self._rng.random() > 0.07 else 1 - label
            reading = Reading(examiner="Simulated B", status="done", grade=said)
            labelled.study.readings.save(photo.id, reading)
        return labelled.study

    def measured_gums(self):
        """Three simulated examiners' measurements, each on the same few pictures."""
        study = self.empty("smile")
        smiles = self.smiles()
        for photo in smiles.cases()[:CROWDED_PHOTOS]:
            copy = png_copy(smiles.photos.pixels(photo))
            stored = study.photos.store(photo_id(copy.content), copy, name=photo.name)
            true_height = self._rng.uniform(1, 6)
            for name in LONG_NAMES[:3]:
                height = true_height + self._rng.uniform(-0.6, 0.6)
                reading = Reading(
                    examiner=name,
                    status="done",
                    grade=int(height >= 3),
                    gum=((10, 10), (10 + height, 10)),
                    ruler=ONE_MM_A_PIXEL,
                )
                study.readings.save(stored.id, reading)
        return study

    def answers(self, study):
        """A table of grades and probabilities that are near the reference."""
        highest = len(study.scale.names) - 1
        grades = references(study).grades
        lines = ["photo,grade,probability"]
        for photo in study.cases():
            truth = grades[photo.id].grade if photo.id in grades else 1
            grade = np.clip(truth + self._rng.choice(NOISE), 0, highest)
            chance = np.clip(0.25 + 0.2 * grade + self._rng.normal(0, 0.12), 0, 1)
            lines.append(f"{photo.name},{study.scale.names[grade]},{chance:.2f}")
        table = self.scratch / "answers.csv"
        table.write_text("\n".join(lines))
        return table


def _as_read_by(name, reading, study):
    if study.scale.has_outlines:
        return reading.with_changes(examiner=name)
    grade = min(reading.grade, len(study.scale.names) - 1)
    return Reading(examiner=name, status="done", grade=grade)


def open_study(user, study, step=None):
    user.dock.open(study)
    user.wait()
    if step:
        user.press(step)


def step_names(user):
    return [f"{n} {name}" for n, name in enumerate(user.dock._step_entries, 1)]


def start(user, studies):
    user.look("page")
    user.press("New study")
    user.look("new study")
    user.new_study_form.take_dropped([studies.sample().folder / "photos"])
    user.wait()
    user.look("new study filled")

    def turn_pages(editor):
        for position, title in list(enumerate(editor.pages))[1:]:
            editor.tabs.setCurrentIndex(position)
            user.look(f"scale {title}", editor)
        editor.reject()

    user.look_at_dialog("scale Grades", "Adapt it", then=turn_pages)
    user.look_at_dialog("scale blank", "Make my own")
    user.press("Start page")
    user.look_at_dialog("planner", "How many patients")


def empty(user, studies):
    for scale in ("icdas", "dean", "smile"):
        open_study(user, studies.empty(scale))
        for name in step_names(user):
            if scale == "icdas" or name[2:] not in ("Annotate", "Agreement"):
                user.press(name)
                user.look(f"{scale} {name}")


def study_step(user, studies):
    study = studies.copy_of(studies.sample())
    open_study(user, study)
    user.look("grid")
    user.look_at_dialog("who", "Show names")
    user.press("Show names")
    user.look("names")
    for title in (
        "Examiners",
        "Whole-mouth",
        "Data for",
        "Correct details",
        "no shared",
        "Rules",
    ):
        user.look_at_section(title, title)
    user.press("Re-test and")
    user.look("rounds")
    user.look_at_dialog("add a round", "Add a re-test", then=lambda _: None)
    user.press("Re-test and")
    user.look_at_dialog("history", "Show the history")
    user.press("Correct details")
    user.look_at_dialog("erase", "Erase a patient")
    user.press("Correct details")
    user.click_cell(user.step.browser.grid, 0)
    user.look("photo")
    user.look_at_dialog("details", "Edit details")
    user.look_at_dialog("exclude", "Exclude")


def importing(user, studies):
    study = studies.copy_of(studies.sample())
    open_study(user, study)
    user.press("Add photos, import")
    user.type(user.step.exchange.importer.examiner.lineEdit(), "Simulated E")
    user.will_choose(studies.answers(study))
    user.press("From a file")
    user.look("readings")
    user.press("Detect")
    user.press("Add a model's answers")
    user.press("Choose a file")
    user.type(user.step.importer.name, "A vendor's app")
    user.wait()
    user.look("model")
    user.press("Add these answers")
    user.look_down("model scored", user.step.results)
    user.press("Compare two")
    user.press("Compare")
    user.look_down("comparison", user.step.results)


def mouths(user, studies):
    from enlarged import DATA

    study = studies.empty("icdas")
    study.photos.add(sorted(DATA.glob("dentalai/photos/images/test/*.jpg"))[3])
    open_study(user, study)
    user.press("Whole-mouth")
    user.look_while_busy("finding", "Split all photos")
    user.look("splitting")
    draft = user.step.splitter.editor.draft
    user.drag(next(iter(draft.shapes.values())).middle[::-1])
    user.press("Lower")
    user.press("31")
    user.look("numbering")
    user.press("(Enter)")
    user.sign_in("Simulated A")
    user.key("W")
    user.look("tooth in its place")
    open_study(user, studies.sample())
    user.press("Whole-mouth")
    user.press("Tooth charts")
    user.look_down("patients", user.step.patients.results)


def annotating(user, studies):
    study = studies.copy_of(studies.sample())
    open_study(user, study, "2 Annotate")
    user.look("sign in")
    form = user.sign_in("Simulated E")
    photo = form.loaded_photo.open_reading.photo
    middle = np.divide(photo.shape, 2)
    user.key("4")
    user.drag(middle, 1.05 * middle, 1.1 * middle)
    user.look("reading")
    for key, state in (("Q", "question"), ("?", "keys")):
        user.key(key)
        popup = QApplication.activePopupWidget()
        if popup:
            user.look(state, popup)
            popup.close()
    user.window.activateWindow()

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with user._monkeypatch.context() as disk:
        disk.setattr(os, "fsync", fail)
        user.drag(middle, 0.9 * middle)
        user.qtbot.waitUntil(lambda: "NOT SAVED" in user.reads(), timeout=20_000)
        user.look("not saved")
        user.look_at_dialog("leaving unsaved", "1 Study")
    user.qtbot.waitUntil(lambda: "NOT SAVED" not in user.reads(), timeout=20_000)

    elsewhere = study.readings.get("Simulated A", photo.id)
    own = study.readings.get("Simulated E", photo.id)
    theirs = elsewhere.with_changes(examiner="Simulated E")
    study.readings.save(photo.id, theirs, replacing=own)
    user.drag(middle, 0.8 * middle)
    user.key(Qt.Key.Key_Right)
    user.key(Qt.Key.Key_Left)
    user.look("conflict")


def assisted(user, studies):
    open_study(user, studies.copy_of(studies.sample()))
    user.press("Re-test and")
    user.step.rounds.assisted_percent.setValue(ASSISTED_PERCENT)
    user.press("Add an assisted round")
    user.sign_in("Simulated A", 2)
    user.look("draft")
    user.press("3 Agreement")
    user.press("With and without AI")
    user.look("no results")
    for name in ("Simulated A", "Simulated B"):
        form = user.sign_in(name, 2)
        for _ in form.worklist.photos:
            if form.loaded_photo.open_reading.draft.draft.grade is None:
                user.key("2")
            user.press("Accept")
    user.press("3 Agreement")
    if not user.button("With and without AI").isChecked():
        user.press("With and without AI")
    user.look_down("results", user.step.assisted_results)


def correcting(user, studies):
    open_study(user, studies.copy_of(studies.crowded("icdas")))
    user.press("Examiners")
    user.click_cell(user.sees(NameList)[0], 1)
    for action in ("Rename", "Merge", "Retire"):
        user.look_at_dialog(action, f"{action}…")

    def fill_in(dialog):
        choice = dialog.findChild(HandoverChoice)
        choice.reader.setCurrentIndex(0)
        for position in range(3):
            choice.readings.item(position).setSelected(True)
        user.look("Hand over filled", dialog)
        dialog.reject()

    user.look_at_dialog("Hand over", "Hand over…", then=fill_in)
    user.look("examiners")
    user.press("Examiners")
    user.press("Show names")
    user.press("Select several")
    for position in (1, 2):
        user.click_cell(user.step.browser.grid, position)
    user.look("several")
    user.press("Exclude")
    user.look_at_dialog("undo", "Undo…", then=lambda _: None)
    user.look("undone")
    user.click_cell(user.step.browser.grid, 0)
    user.press("Correct details")
    user.look_at_dialog("erase", "Erase")
    user.press("Correct details")
    user.press("Re-test and")
    user.step.rounds.photos.setValue(4)
    user.press("Add a calibration")
    user.sign_in(LONG_NAMES[1], 2)
    user.key("0")
    user.key(Qt.Key.Key_Return)
    user.look("calibration")
    user.press("Go on")
    user.look_at_section("photo list", "List (L)")
    user.look_at_section("brightness", "Brightness")
    user.key("M")
    user.look("setting the scale")
    user.press("Change")
    user.type(user.step.new_name, "Simulated E")
    user.look_at_dialog("joining", "Start reading")


def panel(user, studies):
    open_study(user, studies.copy_of(studies.sample()), "3 Agreement")
    user.press("What goes to")
    user.look_at_section("settings", "Outside reference")
    user.press("Start the panel")
    user.press("Votes")
    user.look("votes")
    user.press("Together")
    user.choose(user.step.decision_form.grade, "2:")
    user.press("Edit the outline")
    user.look("editing")
    user.press("Record the decision")
    user.press("Previous")
    user.look("decided")
    user.press("6 Review")
    user.click_cell(user.step.gallery, 0)
    for cause in "552":
        user.key(cause)
        user.key(Qt.Key.Key_Right)
    user.press("Back to the gallery")
    user.look("causes")


def fine_tuning(user, studies):
    from napari_dental.networks.fine_tuning import fine_tune

    study = studies.copy_of(studies.sample())
    fine_tune(study, steps=FINE_TUNING_STEPS)
    open_study(user, study, "5 Train")
    user.press("Train and evaluate")
    user.look_down("train", user.step.results)
    user.press("4 Detect")
    user.choose(user.step.model.list, "Retrained")
    user.press("Detect all photos")
    user.look("detect")


def mishaps(user, studies):
    study = studies.copy_of(studies.crowded("icdas"))
    open_study(user, study, "4 Detect")
    user.cancel("Detect all photos")
    user.look("stopped")
    user.press("1 Study")
    user.will_choose(studies.scratch)
    user.press("Open a study")
    user.look("error")
    user.press("Rules")
    user.choose(user.step.rules.purpose, "label")
    user.look_at_dialog("rules", "Change the rules")
    user.look_at_dialog("scale", "Edit the scale")
    next(study.folder.glob("photos/*.png")).write_bytes(b"")
    open_study(user, study)
    user.look("damaged photo")
    open_study(user, studies.copy_of(Study(FORMAT_1_STUDY)))
    user.press("Examiners")
    user.click_cell(user.sees(NameList)[0], 0)
    user.will_answer(lambda _: None)  # signs the change, which then needs the upgrade
    user.look_at_dialog("upgrade", "Retire…", then=lambda _: None)
    user.press("Show napari's")
    user.look("napari's controls")
    user.press("Show napari's")


def gum(user, studies):
    open_study(user, studies.measured_gums(), "Agreement")
    user.look_down("agreement", user.step.results)


def look_at_agreement(user):
    user.look_while_busy("agreement busy", "Agreement")
    user.look_down("agreement", user.step.results)
    user.choose(user.step.queue.which, "All")
    user.click_cell(user.step.queue.table, len(user.step.queue.listed) - 1)
    user.look("meeting")


def look_at_review(user):
    user.look_while_busy("review busy", "Review")
    user.look("review")
    user.click_cell(user.step.gallery, 0)
    user.look("case")


def caries(user, studies):
    open_study(user, studies.sample())
    look_at_agreement(user)
    user.press("Side by side")
    user.look("side by side")
    user.press("4 Detect")
    user.look_while_busy("detect busy", "Detect all photos")
    user.look_down("detect", user.step.results)
    user.press("Detect this photo")
    user.look("detect a photo")
    user.press("5 Train")
    user.look_while_busy("train busy", "Train and evaluate")
    user.press("Advanced")
    user.look_down("train", user.step.results)
    user.press("Advanced")
    user.press("Feature tables")
    user.press("Measure")
    user.look("features")
    look_at_review(user)


def long_names(user, studies):
    open_study(user, studies.copy_of(studies.crowded("icdas")))
    user.look_at_section("study", "Examiners")
    for title in ("Add photos, import", "Re-test and", "no shared"):
        user.look_at_section(title, title)
    user.look_at_dialog("who", "Show names")
    user.press("2 Annotate")
    user.look("sign in")
    user.sign_in(LONG_NAMES[1])
    user.look("reading")
    open_study(user, studies.crowded("icdas"))
    look_at_agreement(user)
    user.press("Side by side")
    user.look("side by side")


def grades_only(user, studies):
    study = studies.crowded("dean")
    open_study(user, study, "2 Annotate")
    user.look("sign in")
    user.sign_in(LONG_NAMES[0])
    user.look("reading")
    look_at_agreement(user)
    user.press("Train")
    user.press("Train and evaluate")
    user.look_down("train", user.step.results)
    user.press("Grade new photos")
    user.will_choose(studies.crowded("icdas").folder / "photos")
    user.press("Choose a folder")
    user.look("new photos")
    user.press("Models")
    user.look_down("models", user.step.results)
    look_at_review(user)


def smile_results(user, studies):
    open_study(user, studies.smiles())
    user.look("study")
    look_at_agreement(user)
    user.press("Train")
    user.look("train")
    user.look_while_busy("train busy", "Train on the study's labels")
    user.look_down("trained", user.step.results)
    user.press("Models")
    user.look_down("models", user.step.results)
    look_at_review(user)


def smile_labelling(user, studies):
    from enlarged import DATA

    from napari_dental.widgets.mirror.window import MirrorWindow

    faces = studies.scratch / "faces"
    faces.mkdir()
    for face in sorted(DATA.glob("faces/london/*.jpg"))[:FACES]:
        (faces / face.name).symlink_to(face)
    open_study(user, studies.empty("smile", purpose="label"), "Crop")
    user.will_choose(faces)
    user.look_while_busy("crop busy", "Add photos…")
    user.look("crops")
    user.step.thumbnails.opened.emit("1")
    user.look("a crop")
    user.press(f"Store {FACES} crops")
    user.press("Label")
    user.look("sign in")
    user.type(user.step.new_name, "Simulated C")
    user.press("Start reading")
    user.look("label")
    user.press("Change")
    user.type(user.step.new_name, "Simulated D")
    user.press("Assisted")
    user.press("Start reading")
    for _ in range(FACES):
        if "Proposed" not in user.reads():
            user.key(Qt.Key.Key_Right)
    user.look("assisted")
    user.key("G")
    user.look("measured")
    user.press("1 Study")
    user.press("Open the mirror")
    mirror = user.dock.findChild(MirrorWindow)
    user.look("mirror", mirror)
    mirror.watch(DATA / "faces/smile_after_10s.mp4")
    user.qtbot.wait(UNTIL_SMILING)
    user.look("mirror playing", mirror)
    mirror.close()


TOURS = {
    tour.__name__: tour
    for tour in (
        start,
        empty,
        study_step,
        importing,
        mouths,
        annotating,
        assisted,
        correcting,
        panel,
        caries,
        fine_tuning,
        mishaps,
        long_names,
        grades_only,
        smile_results,
        smile_labelling,
        gum,
    )
}


def take_tours(folder, names):
    """Return how many faults were found."""
    pictures = folder / "pictures"
    pictures.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch
        )
        user = Photographer(napari.Viewer(), pictures)
        studies = Studies(folder, Path(scratch))
        for name in names:
            user.tour = name
            TOURS[name](user, studies)
        user.viewer.close()
    return len(user.faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tours", nargs="*", help=", ".join(TOURS))
    asked = parser.parse_args()
    faults = take_tours(asked.folder, asked.tours or TOURS)
    print(f"{faults} faults")
