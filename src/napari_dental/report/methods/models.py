"""What Methods says of the models and the classifiers."""

from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.caries.shape import SPECK
from napari_dental.core.wording import count, listing
from napari_dental.learning.grader_model import GraderModel
from napari_dental.learning.training import Training
from napari_dental.metrics.evaluation import ModelEvaluation
from napari_dental.metrics.imported_model import ImportedModel
from napari_dental.report.auc_wording import unanswered_in_auc
from napari_dental.report.findings import Findings
from napari_dental.report.grader_section import grader_methods
from napari_dental.report.methods.caries_detector import (
    describe_detector,
    threshold_method,
)
from napari_dental.report.methods.smile_cnn import describe_cnn
from napari_dental.report.patients import unit_name
from napari_dental.smile.evaluation import SmileEvaluation


def detection(findings: Findings) -> list[str]:
    """The models that were scored, and the rules that they were scored by."""
    if not findings.evaluation:
        return []
    sentences = []
    for scored in findings.models:
        evaluation = scored.evaluation
        if findings.models[0].is_imported and not scored.is_imported:
            sentences.append(f"{evaluation.model.heading} was scored for comparison.")
        sentences += _model(evaluation)
        if evaluation.has_outlines:
            sentences += _scoring_rule(evaluation)
        sentences += _unanswered_and_disputed(evaluation)
    sentences.append(
        f"Of the references, {findings.evaluation.after_detector:,} had been made or "
        "changed after the plugin showed a model's answer."
    )
    return [*dict.fromkeys(sentences), *_comparisons(findings)]


def _model(evaluation: ModelEvaluation) -> list[str]:
    if isinstance(evaluation, SmileEvaluation):
        return describe_cnn(evaluation)
    if isinstance(evaluation, DetectorEvaluation):
        return describe_detector(evaluation)
    model = evaluation.model
    if isinstance(model, ImportedModel):
        sources = listing(dict.fromkeys(batch.source for batch in model.batches))
        return [
            f"The answers of the model {model.name} were imported from {sources}, "
            "and had no part in the reference."
        ]
    if isinstance(model, GraderModel):
        return []  # `classification` describes it
    return [model.about] if model.about else []


def _comparisons(findings: Findings) -> list[str]:
    has_examiners = any(scored.examiners for scored in findings.models)
    if not has_examiners and len(findings.models) < 2:
        return []
    unit = unit_name(findings.study.cases())
    sentences = [
        "Paired differences by presence have Bonett and Price's adjusted interval, "
        f"with the variance clustered by {unit}."
    ]
    if has_examiners:
        sentences.append(
            "A model was compared with each examiner's blind readings against a "
            "reference that this examiner had no part in, and the differences were "
            "averaged over these examiners."
        )
    margin = findings.study.protocol.non_inferiority_margin
    if has_examiners and margin:
        sentences.append(
            "It was held non-inferior where the interval's lower end lay above "
            f"minus {100 * margin:g} percentage points."
        )
    return sentences


def _scoring_rule(evaluation: ModelEvaluation) -> list[str]:
    rule = evaluation.overlap_rule
    scale = evaluation.study.scale
    affected = f"a tooth with {scale.condition}"
    by_presence = f"if any {scale.finding} was found, and on any other if none was"
    if evaluation.leading_rule == "overlap":
        sentences = [
            f"By overlap, a detection was correct on {affected} with an "
            f"{rule}, and on any other if it had no {scale.finding}.",
            f"By presence, it was correct on {affected} {by_presence}.",
        ]
    else:
        unoutlined = evaluation.without_outline
        sentences = [
            f"As {count(unoutlined, 'reference')} had no {evaluation.outline_name}, "
            f"the main result is by presence: correct on {affected} "
            f"{by_presence}."
        ]
        if evaluation.mean_overlap.n:
            sentences.append(f"The others were also scored by {rule}.")
    if evaluation.clicked:
        teeth = count(len(evaluation.clicked.cases), "tooth", "teeth")
        sentences.append(f"Overlap with clicked outlines, on {teeth}, is given apart.")
    return sentences


def _unanswered_and_disputed(evaluation: ModelEvaluation) -> list[str]:
    sentences = []
    unanswered = sum(not case.answered for case in evaluation.headline_cases)
    if unanswered:
        sentences.append(
            f"On {count(unanswered, 'photo')} {evaluation.model.title} gave no answer, "
            "which counted as a wrong one."
        )
    if unanswered_in_auc(evaluation):
        sentences.append(
            "For the AUC, an unanswered photo was ranked below all others if it had "
            f"{evaluation.study.scale.condition}, and above all others if not."
        )
    disputed = evaluation.headline.disputed
    if disputed:
        sentences.append(
            f"With {count(disputed, 'photo')} still disputed, accuracy, sensitivity "
            "and specificity are given as the range between settling each against and "
            "for the model; other figures leave those photos out."
        )
    return sentences


def classification(findings: Findings) -> list[str]:
    """The classifiers and CNNs that were trained, and how they were validated."""
    sentences = []
    if findings.grader:
        study = findings.study
        unit = unit_name(study.cases())
        sentences += grader_methods(findings.grader, study.scale, unit)
    if findings.training:
        sentences += _classifiers(findings.training, findings)
    if findings.cnns:
        sentences.append(_cnns(findings))
    return sentences


def _classifiers(training: Training, findings: Findings) -> list[str]:
    view = training.end_to_end
    further_features = "colour and texture"
    if _has_embeddings(findings.detector_evaluation):
        further_features += ", and the detector's class probabilities and embedding"
    if view.tuned:
        tuning = (
            "Scaling, class weights, tuning and the choice among classifiers used the "
            "training folds alone."
        )
    else:
        tuning = (
            "Scaling and class weights used the training folds alone, which were too "
            "small for tuning, so default settings were kept."
        )
    sentences = [
        "A support vector machine, a random forest, k nearest neighbours, gradient "
        "boosted trees and logistic regression graded each tooth from its lesion's "
        "length, width, smoothness, area ratio and convex area, in fractions of the "
        f"tooth's size; a further logistic regression also read {further_features}.",
        f"Marks under {SPECK:.1%} of the tooth's area were not measured, unless they "
        "were its largest.",
        f"The classifiers were evaluated by {view.folds}-fold cross-validation, "
        f"stratified by class and grouped by {unit_name(findings.study.cases())}.",
        tuning,
        "The paper's pipeline, run on the same folds, is a support vector machine "
        f"after {threshold_method()}.",
    ]
    if view.disputed:
        sentences.append(
            f"With no agreed grade, {count(view.disputed, 'tooth', 'teeth')} entered "
            "the headline's range and no training."
        )
    if training.as_published:
        sentences.append(
            f"The as-published view had {training.describe(training.as_published)}"
        )
    return sentences


def _has_embeddings(evaluation: DetectorEvaluation | None) -> bool:
    if evaluation is None:
        return False
    return any(detection.embedding for detection in evaluation.detections.values())


def _cnns(findings: Findings) -> str:
    protocol = findings.study.protocol
    networks = listing(
        f"{cnn.title} ({'from ImageNet weights' if cnn.pretrained else 'from scratch'})"
        for cnn in findings.cnns.values()
    )
    return (
        f"For comparison, {networks} were trained in Keras on teeth of "
        f"{protocol.cnn_pixels} pixels for {count(protocol.cnn_epochs, 'epoch')}, with "
        f"Adam at a learning rate of {protocol.cnn_learning_rate:g} and an 80/10/10 "
        f"split by {unit_name(findings.study.cases())}."
    )
