"""The balanced accuracy of a classifier while some teeth's grades are in dispute.

A wrong answer costs more in a small class than in a large one. So it is not enough to
say which disputes make the classifier wrong: the class that each goes to matters too.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from napari_dental.core.estimate import Bootstrap
from napari_dental.learning.classifiers import Grades, balancing_weights
from napari_dental.metrics.headline import Range


def accuracy_range(
    possible_grades: Sequence[Sequence[int]],
    predicted: Sequence[int],
    bootstrap: Bootstrap,
) -> Range:
    """With every dispute settled against the classifier, and for it.

    `possible_grades` has each tooth's: just one where it is not in dispute.
    """
    against = []
    in_favour = []
    for possible, said in zip(possible_grades, predicted, strict=True):
        wrong = [grade for grade in possible if grade != said]
        against.append(wrong or [said])
        in_favour.append([said] if said in possible else wrong)
    called = np.array(predicted)
    return Range(
        worst=bootstrap.balanced_accuracy(_costliest(against, called), called),
        best=bootstrap.balanced_accuracy(_cheapest(in_favour, called), called),
    )


def _cheapest(choices: list[list[int]], called: Grades) -> Grades:
    """Each tooth's grade, with the wrong answers where they cost least.

    Each further one in a class costs less, so they are heaped up: every order of
    preference among the classes is tried.
    """
    classes = sorted({grade for grades in choices for grade in grades})
    candidates = [
        np.array([min(grades, key=order.index) for grades in choices])
        for order in permutations(classes)
    ]
    return max(
        candidates, key=lambda truth: balancing_weights(truth) @ (truth == called)
    )


def _costliest(choices: list[list[int]], called: Grades) -> Grades:
    """Each tooth's grade, with the wrong answers where they cost most.

    Each class offers a place for every tooth that has a choice, and the teeth are
    matched to the places of the highest total cost.
    """
    truth = np.array([grades[0] for grades in choices])
    has_choice = np.array([len(grades) > 1 for grades in choices])
    rows = np.flatnonzero(has_choice)
    classes = sorted({grade for grades in choices for grade in grades})
    costs = []
    for grade in classes:
        right = called[~has_choice & (truth == grade)] == grade
        allowed = np.array([grade in choices[row] for row in rows], bool)
        losses = _recall_lost(right, len(rows))
        costs.append(np.where(allowed[:, None], losses, -np.inf))
    _, places = linear_sum_assignment(np.hstack(costs), maximize=True)
    truth[rows] = np.repeat(classes, len(rows))[places]
    return truth


def _recall_lost(right: NDArray[np.bool_], added: int) -> NDArray[np.float64]:
    """By each in turn of so many wrong answers that are added to one class's."""
    sizes = len(right) + np.arange(added + 1)
    recalls = np.divide(right.sum(), sizes, out=np.ones(added + 1), where=sizes > 0)
    return -np.diff(recalls)
