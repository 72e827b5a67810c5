"""What stands beside an AUC that counts photos with no answer."""

from collections.abc import Iterable

from napari_dental.core.wording import count
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.predictions import Predictions

NO_ANSWER_RULE = "A photo with no answer counts as wrong at every cut-off."


def auc_title(scored: Iterable[Predictions]) -> str:
    """The heading of a row or a column that has the AUC of each of these."""
    if any(predictions.unanswered for predictions in scored):
        return "AUC, with no answer counted as wrong"
    return "AUC"


def unanswered_in_auc(evaluation: ModelEvaluation) -> str:
    """The rule, and the AUC without it. Empty if it makes no difference."""
    answered_only = evaluation.auc_where_answered
    if answered_only is None or evaluation.auc.value is None:
        return ""
    photos = count(evaluation.by_presence.predictions.unanswered, "photo")
    return (
        f"The AUC of {evaluation.model.title} counts {photos} with no answer as wrong "
        "at every cut-off, even where a probability was given. On the "
        f"{count(answered_only.n, 'answered photo')} alone it is {answered_only}."
    )
