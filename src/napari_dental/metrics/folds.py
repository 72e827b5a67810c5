"""Dividing teeth into folds that are alike in grade and never part a patient."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def assign_folds(
    grades: Sequence[int], units: Sequence[str], folds: int, seed: int
) -> NDArray[np.intp]:
    """The fold of each tooth. `units` holds each one's `Photo.unit`.

    It needs as many patients as `folds`. No fold is empty, and they are numbered from
    the largest to the smallest.
    """
    # scikit-learn takes seconds to load, and the dock imports this module to open.
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    if max(patients_by_grade(grades, units).values()) >= folds:
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed % 2**32)
    else:
        # With no grade to go round, stratifying would refuse, or leave a fold empty.
        splitter = GroupKFold(folds)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        members = [rows for _, rows in splitter.split(grades, grades, units)]
    fold_of = np.zeros(len(grades), np.intp)
    for fold, rows in enumerate(sorted(members, key=len, reverse=True)):
        fold_of[rows] = fold
    return fold_of


def patients_by_grade(grades: Sequence[int], units: Sequence[str]) -> Counter[int]:
    """For each grade that occurs, how many patients have a tooth of that grade."""
    pairs = sorted(set(zip(grades, units, strict=True)))
    return Counter(grade for grade, _ in pairs)


def rarest_grade(grades: Sequence[int], units: Sequence[str]) -> tuple[int, int]:
    """The grade that the fewest patients have, and how many they are."""
    patients = patients_by_grade(grades, units)
    rarest = min(patients, key=patients.__getitem__)
    return rarest, patients[rarest]
