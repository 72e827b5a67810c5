"""How an examiner's readings in a calibration round compare with the benchmark examiner's."""

import numpy as np

from napari_dental.agreement.coefficients import cohen_kappa, credit_for
from napari_dental.estimate import Bootstrap, Estimate
from napari_dental.frozen import Frozen
from napari_dental.overlap import Overlap
from napari_dental.study import Reading
from napari_dental.study.worklist import Worklist
from napari_dental.wording import count


class CalibrationScore(Frozen):
    same_grade: Estimate
    linear_kappa: Estimate
    dice: Estimate

    def summary(self) -> str:
        return (
            f"Your score on {count(self.same_grade.n, 'photo')}, with 95% intervals. "
            f"Same grade as the benchmark: {self.same_grade:.0%}. "
            f"Weighted kappa: {self.linear_kappa}."
        ) + f" Overlap of outlines (Dice): {self.dice}." * bool(self.dice.n)


def benchmark_reading(worklist: Worklist, photo: str) -> Reading | None:
    """The right answer, in a calibration round."""
    benchmark = worklist.plan and worklist.plan.benchmark
    return worklist.study.readings.get(benchmark, photo) if benchmark else None


def calibration_score(worklist: Worklist) -> CalibrationScore:
    """Over the photos that the examiner finished before seeing the benchmark's answer."""
    study, grades = worklist.study, len(worklist.study.scale.grades)
    patients, tables, dices = [], [], []
    for photo in worklist.photos:
        mine = study.readings.get(worklist.examiner, photo.id, worklist.round)
        right = benchmark_reading(worklist, photo.id)
        if mine and right and mine.status == right.status == "done" and not mine.saw:
            patients.append(photo.unit)
            tables.append(
                np.outer(np.eye(grades)[mine.grade], np.eye(grades)[right.grade])
            )
            dices.append(
                Overlap.of(mine.lesions, right.lesions).by("dice")
                if mine.lesions and right.lesions
                else None
            )
    cells, bootstrap = (
        np.reshape(tables, (-1, grades, grades)),
        Bootstrap(patients, study.protocol.seed),
    )
    same = np.trace(cells, axis1=1, axis2=2) > 0
    return CalibrationScore(
        same_grade=bootstrap.proportion(
            same, np.ones_like(same), "no photo was read blind"
        ),
        linear_kappa=bootstrap.estimate(
            lambda weights: cohen_kappa(
                np.tensordot(weights, cells, 1), credit_for(grades, "linear")
            ),
            len(cells),
            "it needs photos of more than one grade",
        ),
        dice=bootstrap.mean(np.array(dices, float), "neither of you outlined a lesion"),
    )
