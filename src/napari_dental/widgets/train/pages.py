"""What the Train step shows in the wide area. Call all of it off the GUI thread.

scikit-learn takes seconds to load, so it is imported only if no page is saved.
"""

from collections.abc import Callable

from napari_dental.core.frozen import Frozen
from napari_dental.core.wording import count
from napari_dental.progress import Progress
from napari_dental.report.drawn import DrawnPage, Heading, WindowPart, draw_page
from napari_dental.study import Study
from napari_dental.study.saved_results import SavedResult


class TrainingPage(Frozen):
    drawn: DrawnPage | None = None
    """None until something is trained on the study as it is now."""
    is_trained: bool = False
    why_none: str = ""
    photos: int = 0
    """How many have a reference to learn from."""
    cnn_key: str | None = None
    """Of the smile CNN that the page shows."""
    may_be_incomplete: bool = False
    """A photo could not be read, which a sync tool may yet deliver."""


def caries_page(study: Study, progress: Progress) -> TrainingPage:
    return _saved_or_drawn(study, _draw_caries_page, progress)


def smile_page(study: Study, progress: Progress) -> TrainingPage:
    return _saved_or_drawn(study, _draw_smile_page, progress)


def _saved_or_drawn(
    study: Study, draw: Callable[[Study, Progress], TrainingPage], progress: Progress
) -> TrainingPage:
    saved = SavedResult(study, "training", TrainingPage, ignoring=("tags",))
    page = saved.get()
    if page is None:
        page = draw(study, progress)
        if not page.may_be_incomplete:
            saved.put(page)
    return page


def _draw_caries_page(study: Study, progress: Progress) -> TrainingPage:
    from napari_dental.report.classifier_section import classifier_page
    from napari_dental.widgets.common.stored_results import results_or_reason

    results = results_or_reason(study, progress)
    if isinstance(results, str):
        # The reason may be that no photo could be read.
        return TrainingPage(why_none=results, may_be_incomplete=True)
    evaluation = results.evaluation
    teeth_have = count(len(evaluation.cases), "tooth has", "teeth have")
    drawn = None
    if results.training:
        parts = classifier_page(results.training, results.cnns, evaluation.notes)
        drawn = draw_page(parts, progress)
    return TrainingPage(
        drawn=drawn,
        is_trained=results.training is not None,
        why_none=f"{teeth_have} a reference to train on.",
        photos=len(evaluation.cases),
        may_be_incomplete=bool(evaluation.unreadable),
    )


def _draw_smile_page(study: Study, progress: Progress) -> TrainingPage:
    from napari_dental.learning.smile_training import LabelledCrops, stored_training
    from napari_dental.networks.smile_experiment import stored_experiments
    from napari_dental.report.smile import trained_cnn_page
    from napari_dental.report.smile_experiment import experiment_parts
    from napari_dental.smile.evaluation import evaluate_smiles

    labelled = LabelledCrops.of(study, progress)
    key, classifier = stored_training(labelled)
    parts: list[WindowPart] = []
    may_be_incomplete = False
    if classifier:
        evaluation = evaluate_smiles(study, classifier, progress)
        may_be_incomplete = bool(evaluation.unreadable)
        in_use = key == study.protocol.tuned_model
        parts += trained_cnn_page(evaluation, in_use, progress)
    for experiment in stored_experiments(labelled).all().values():
        parts.append(Heading("Is it better to train on real or generated photos?"))
        parts += experiment_parts(experiment)
    smiles_have = count(len(labelled.photos), "smile has", "smiles have")
    return TrainingPage(
        drawn=draw_page(parts, progress) if parts else None,
        is_trained=classifier is not None,
        why_none=f"{smiles_have} a reference to train on.",
        photos=len(labelled.photos),
        cnn_key=key if classifier else None,
        may_be_incomplete=may_be_incomplete,
    )
