"""How an examiner's readings in a calibration round compare with the benchmark examiner's."""

import numpy as np

from napari_dental.agreement.clicked import is_clicked
from napari_dental.agreement.grades import compare_grades
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.core.overlap import Overlap
from napari_dental.core.wording import count
from napari_dental.study import Reading
from napari_dental.study.worklist import Worklist


class CalibrationScore(Frozen):
    same_grade: Estimate
    linear_kappa: Estimate
    dice: Estimate
    clicked_dice: Estimate
    """On the photos where either outline was clicked, which `dice` leaves out."""

    def summary(self) -> str:
        said = [
            f"Your score on {count(self.same_grade.n, 'photo')}, with 95% intervals. "
            f"Same grade as the benchmark: {self.same_grade:.0%}. "
            f"Weighted kappa: {self.linear_kappa}."
        ]
        if self.dice.n:
            said.append(f"Overlap of outlines (Dice): {self.dice}.")
        if self.clicked_dice.n:
            said.append(f"Overlap of clicked outlines (Dice): {self.clicked_dice}.")
        return " ".join(said)


def benchmark_reading(worklist: Worklist, photo: str) -> Reading | None:
    """The right answer, in a calibration round."""
    benchmark = worklist.plan and worklist.plan.benchmark
    return worklist.study.readings.get(benchmark, photo) if benchmark else None


def calibration_score(worklist: Worklist) -> CalibrationScore:
    """Over the photos that the examiner finished before seeing the benchmark's answer."""
    study = worklist.study
    patients = []
    own_grades = []
    right_grades = []
    dices = []
    clicked = []
    for photo in worklist.photos:
        latest = study.readings.get(worklist.examiner, photo.id, worklist.round)
        mine = latest.blind if latest else None
        right = benchmark_reading(worklist, photo.id)
        if mine and right and mine.status == right.status == "done":
            patients.append(photo.unit)
            own_grades.append(mine.grade)
            right_grades.append(right.grade)
            clicked.append(is_clicked(mine) or is_clicked(right))
            dices.append(
                Overlap.of(mine.lesions, right.lesions).by("dice")
                if mine.lesions and right.lesions
                else None
            )
    bootstrap = Bootstrap(patients, study.protocol.seed)
    comparison = compare_grades(
        worklist.examiner,
        "the benchmark",
        np.array(own_grades, int),
        np.array(right_grades, int),
        len(study.scale.grades),
        bootstrap,
    )
    overlaps = np.array(dices, float)
    why = "neither of you outlined a lesion"
    return CalibrationScore(
        same_grade=comparison.percent_agreement,
        linear_kappa=comparison.linear_kappa,
        dice=bootstrap.mean(np.where(clicked, np.nan, overlaps), why),
        clicked_dice=bootstrap.mean(np.where(clicked, overlaps, np.nan), why),
    )
