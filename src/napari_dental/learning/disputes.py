"""The balanced accuracy of a classifier while some teeth's grades are in dispute.

A wrong answer costs more in a small class than in a large one. So it is not enough to
say which disputes make the classifier wrong: the class that each goes to matters too.
"""

from collections.abc import Sequence
from itertools import chain, permutations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from napari_dental.core.estimate import Bootstrap
from napari_dental.learning.classifiers import Grades, balanced_accuracy
from napari_dental.metrics.headline import Range


def accuracy_range(
    possible_grades: Sequence[Sequence[int]],
    predicted: Sequence[int],
    bootstrap: Bootstrap,
) -> Range:
    """Balanced accuracy with every dispute settled against the classifier, and for it.

    `possible_grades` holds the grades that each tooth could be given: just one where
    it is not in dispute.
    """
    against = []
    in_favour = []
    for possible, answer in zip(possible_grades, predicted, strict=True):
        wrong = [grade for grade in possible if grade != answer]
        against.append(wrong or [answer])
        in_favour.append([answer] if answer in possible else wrong)
    answers = np.array(predicted)
    return Range(
        worst=bootstrap.balanced_accuracy(_worst_case(against, answers), answers),
        best=bootstrap.balanced_accuracy(_best_case(in_favour, answers), answers),
    )


def _best_case(choices: list[list[int]], answers: Grades) -> Grades:
    """Each tooth's grade, with the wrong answers where they cost least.

    Each further one in a class costs less, so they are heaped up: every order of
    preference among the classes is tried.
    """
    classes = _classes_among(choices)
    candidates = []
    for preference in permutations(classes):
        preferred = [min(grades, key=preference.index) for grades in choices]
        candidates.append(np.array(preferred))
    return max(candidates, key=lambda truth: balanced_accuracy(truth, answers))


def _worst_case(choices: list[list[int]], answers: Grades) -> Grades:
    """Each tooth's grade, with the wrong answers where they cost most.

    Each class offers a place for every tooth that has a choice, and the teeth are
    matched to the places of the highest total cost.
    """
    truth = np.array([grades[0] for grades in choices])
    has_choice = np.array([len(grades) > 1 for grades in choices])
    rows = np.flatnonzero(has_choice)
    classes = _classes_among(choices)
    costs = []
    for grade in classes:
        surely_in_class = ~has_choice & (truth == grade)
        right = answers[surely_in_class] == grade
        allowed = np.array([grade in choices[row] for row in rows], bool)
        losses = _recall_lost(right, len(rows))
        costs.append(np.where(allowed[:, None], losses, -np.inf))
    _, places = linear_sum_assignment(np.hstack(costs), maximize=True)
    class_of_place = np.repeat(classes, len(rows))
    truth[rows] = class_of_place[places]
    return truth


def _classes_among(choices: list[list[int]]) -> list[int]:
    return sorted(set(chain.from_iterable(choices)))


def _recall_lost(right: NDArray[np.bool_], added: int) -> NDArray[np.float64]:
    """The recall that a class loses with each of `added` further wrong answers.

    `right` says which of its teeth so far were answered rightly.
    """
    sizes = len(right) + np.arange(added + 1)
    recalls = np.divide(right.sum(), sizes, out=np.ones(added + 1), where=sizes > 0)
    return -np.diff(recalls)
