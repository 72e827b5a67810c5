"""Dividing teeth into folds that are alike in their grades and never part a patient's teeth."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def assign_folds(
    grades: Sequence[int], units: Sequence[str], folds: int, seed: int
) -> NDArray[np.intp]:
    """The fold of each tooth. `units` holds each one's `Photo.unit`.

    Patients are dealt out, those with most teeth first, each to the fold that is shortest of their grades.
    """
    patients, patient = np.unique(units, return_inverse=True)
    shares = np.zeros((len(patients), max(grades) + 1))
    np.add.at(
        shares, (patient, np.array(grades)), 1 / np.bincount(grades)[list(grades)]
    )
    shuffled = np.random.default_rng(seed).permutation(len(patients))
    held, fold_of = np.zeros((folds, shares.shape[1])), np.zeros(len(patients), np.intp)
    for next_patient in shuffled[
        np.argsort(-np.bincount(patient)[shuffled], kind="stable")
    ]:
        fold_of[next_patient] = fold = np.lexsort(
            (held.sum(1), held @ shares[next_patient])
        )[0]
        held[fold] += shares[next_patient]
    return fold_of[patient]


def rarest_grade(grades: Sequence[int], units: Sequence[str]) -> tuple[int, int]:
    """The grade that the fewest patients have, and how many they are: the most folds that make sense."""
    present, patients = np.unique(
        [grade for grade, _ in set(zip(grades, units, strict=True))], return_counts=True
    )
    return int(present[patients.argmin()]), int(patients.min())
