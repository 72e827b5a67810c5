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
    """How many have an agreed grade to learn from."""
    cnn_key: str | None = None
    """Of the smile CNN that the page shows."""
    may_be_incomplete: bool = False
    """A photo could not be read, which a sync tool may yet deliver."""


def teeth_page(study: Study, progress: Progress) -> TrainingPage:
    return _saved_or_drawn(study, _draw_teeth_page, progress)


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


def _graders_parts(
    study: Study, progress: Progress
) -> tuple[TrainingPage, list[WindowPart]]:
    """The page as far as the grader goes, not yet drawn, and its parts."""
    from napari_dental.learning.grader_targets import Targets
    from napari_dental.learning.trained_grader import stored_grader
    from napari_dental.report.grader_section import grader_page

    targets = Targets.of(study, progress)
    trained = stored_grader(targets)
    photos_have = count(len(targets.all), "photo has", "photos have")
    page = TrainingPage(
        is_trained=trained is not None,
        why_none=f"{photos_have} an agreed grade to learn from.",
        photos=len(targets.all),
        may_be_incomplete=bool(trained and trained.unreadable),
    )
    return page, list(grader_page(trained, study.scale)) if trained else []


def _draw_teeth_page(study: Study, progress: Progress) -> TrainingPage:
    page, parts = _graders_parts(study, progress)
    if not parts:
        return page
    if study.scale.has_caries_tools:
        from napari_dental.learning.papers_classifiers import stored_papers_classifiers
        from napari_dental.networks.cnn_comparison import stored_cnns
        from napari_dental.report.classifier_section import classifier_page
        from napari_dental.report.fine_tuning import fine_tuning_parts

        outlines = fine_tuning_parts(study)
        if outlines:
            parts += [
                Heading("Outlines: does it draw as you do?"),
                *outlines,
            ]
        evaluation, training, why_none = stored_papers_classifiers(study, progress)
        parts.append(Heading("For comparison: the classifiers of Duong et al."))
        if evaluation and training:
            parts += classifier_page(
                training, stored_cnns(evaluation), evaluation.notes
            )
        else:
            parts.append(why_none)
        if evaluation is None or evaluation.unreadable:
            page = page.with_changes(may_be_incomplete=True)
    return page.with_changes(drawn=draw_page(parts, progress))


def _draw_smile_page(study: Study, progress: Progress) -> TrainingPage:
    from napari_dental.learning.smile_training import LabelledCrops, stored_training
    from napari_dental.networks.smile_experiment import stored_experiments
    from napari_dental.report.smile import trained_cnn_page
    from napari_dental.report.smile_experiment import experiment_parts
    from napari_dental.smile.evaluation import evaluate_smiles

    page, parts = _graders_parts(study, progress)
    labelled = LabelledCrops.of(study, progress)
    key, classifier = stored_training(labelled)
    may_be_incomplete = page.may_be_incomplete
    if classifier:
        evaluation = evaluate_smiles(study, classifier, progress)
        may_be_incomplete |= bool(evaluation.unreadable)
        in_use = key == study.protocol.tuned_model
        parts.append(Heading("A neural network made for smiles"))
        parts += trained_cnn_page(evaluation, in_use, progress)
    for experiment in stored_experiments(labelled).all().values():
        parts.append(Heading("Real or generated photos: which teach it better?"))
        parts += experiment_parts(experiment)
    return page.with_changes(
        drawn=draw_page(parts, progress) if parts else None,
        is_trained=page.is_trained or classifier is not None,
        cnn_key=key if classifier else None,
        may_be_incomplete=may_be_incomplete,
    )
