"""An examiner's score in a calibration round, against the benchmark examiner."""

import numpy as np

from napari_dental.agreement.clicked import is_clicked
from napari_dental.agreement.grades import compare_grades
from napari_dental.core.estimate import Bootstrap, Estimate
from napari_dental.core.frozen import Frozen
from napari_dental.core.overlap import Overlap
from napari_dental.core.wording import count
from napari_dental.study import Reading
from napari_dental.study.readings.worklist import Worklist


class CalibrationScore(Frozen):
    same_grade: Estimate
    kappa: Estimate
    is_weighted: bool
    """Whether `kappa` has linear weights, which need an ordered scale."""
    dice: Estimate
    clicked_dice: Estimate
    """On the photos where either outline was clicked, which `dice` leaves out."""

    def summary(self) -> str:
        kappa_name = "Weighted kappa" if self.is_weighted else "Kappa"
        sentences = [
            f"Your score on {count(self.same_grade.n, 'photo')}, with 95% intervals. "
            f"Same grade as the benchmark: {self.same_grade:.0%}. "
            f"{kappa_name}: {self.kappa}."
        ]
        if self.dice.n:
            sentences.append(f"Overlap of outlines (Dice): {self.dice}.")
        if self.clicked_dice.n:
            sentences.append(
                f"Overlap of clicked outlines (Dice): {self.clicked_dice}."
            )
        return " ".join(sentences)


def benchmark_reading(worklist: Worklist, photo: str) -> Reading | None:
    """The benchmark examiner's reading of a photo; None outside a calibration round."""
    if worklist.plan is None or not worklist.plan.benchmark:
        return None
    return worklist.study.readings.get(worklist.plan.benchmark, photo)


def calibration_score(worklist: Worklist) -> CalibrationScore:
    """The score on the photos finished before the benchmark's answer was shown."""
    study = worklist.study
    patients = []
    own_grades = []
    benchmark_grades = []
    dice_by_photo = []
    is_either_clicked = []
    for photo in worklist.photos:
        latest = study.readings.get(worklist.examiner, photo.id, worklist.round)
        own = latest.blind if latest else None
        benchmark = benchmark_reading(worklist, photo.id)
        if own and benchmark and own.status == benchmark.status == "done":
            patients.append(photo.unit)
            own_grades.append(own.grade)
            benchmark_grades.append(benchmark.grade)
            dice_by_photo.append(_dice(own, benchmark))
            is_either_clicked.append(is_clicked(own) or is_clicked(benchmark))

    bootstrap = Bootstrap(patients, study.protocol.seed)
    comparison = compare_grades(
        np.array(own_grades, int),
        np.array(benchmark_grades, int),
        study.scale,
        bootstrap,
        examiner=worklist.examiner,
        against="the benchmark",
    )
    unclicked_dice = np.where(is_either_clicked, np.nan, dice_by_photo)
    clicked_dice = np.where(is_either_clicked, dice_by_photo, np.nan)
    why_undefined = "neither of you drew an outline"
    is_weighted = study.scale.ordered and len(study.scale.grades) > 2
    return CalibrationScore(
        same_grade=comparison.percent_agreement,
        kappa=comparison.linear_kappa if is_weighted else comparison.kappa,
        is_weighted=is_weighted,
        dice=bootstrap.mean(unclicked_dice, why_undefined),
        clicked_dice=bootstrap.mean(clicked_dice, why_undefined),
    )


def _dice(first: Reading, second: Reading) -> float:
    """NaN if either has a grade alone, or neither has a lesion."""
    if first.lesions is None or second.lesions is None:
        return np.nan
    dice = Overlap.of(first.lesions, second.lesions).by("dice")
    return np.nan if dice is None else dice
