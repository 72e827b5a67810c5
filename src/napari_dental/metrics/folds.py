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

    most_patients = max(patients_by_grade(grades, units).values())
    if most_patients >= folds:
        splitter = StratifiedGroupKFold(
            folds, shuffle=True, random_state=sklearn_seed(seed)
        )
    else:
        # With no grade to go round, stratifying would refuse, or leave a fold empty.
        splitter = GroupKFold(folds)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splits = splitter.split(X=grades, y=grades, groups=units)
        members = [tested for _, tested in splits]
    fold_of = np.zeros(len(grades), np.intp)
    for fold, rows in enumerate(sorted(members, key=len, reverse=True)):
        fold_of[rows] = fold
    return fold_of


def sklearn_seed(seed: int) -> int:
    """A study's seed, cut to the 32 bits that scikit-learn takes."""
    return seed % 2**32


def patients_by_grade(grades: Sequence[int], units: Sequence[str]) -> Counter[int]:
    """For each grade that occurs, how many patients have a tooth of that grade."""
    pairs = sorted(set(zip(grades, units, strict=True)))
    return Counter(grade for grade, _ in pairs)


def rarest_grade(grades: Sequence[int], units: Sequence[str]) -> tuple[int, int]:
    """The grade that the fewest patients have, and how many they are."""
    patients = patients_by_grade(grades, units)
    rarest = min(patients, key=lambda grade: patients[grade])
    return rarest, patients[rarest]
