"""What Methods says of the detector and the classifiers."""

from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.caries.shape import SPECK
from napari_dental.caries.threshold import ThresholdDetector
from napari_dental.core.wording import count, listing
from napari_dental.learning.smile_training import FOLDS
from napari_dental.learning.training import OUR_SETTINGS, Training
from napari_dental.report.evaluation import StudyEvaluation
from napari_dental.report.findings import Findings
from napari_dental.report.patients import unit_name
from napari_dental.smile.evaluation import SmileEvaluation


def detection(findings: Findings) -> list[str]:
    """The model that was scored, and the rules that it was scored by."""
    evaluation = findings.evaluation
    if not evaluation:
        return []
    if isinstance(evaluation, SmileEvaluation):
        return [*_smile_cnn(evaluation), *_unanswered_and_disputed(evaluation)]
    return [
        *_detector(evaluation),
        *_scoring_rule(evaluation),
        *_unanswered_and_disputed(evaluation),
        f"Of the references, {evaluation.after_detector:,} had been made or changed "
        "after the plugin showed the detector's answer.",
    ]


def _smile_cnn(evaluation: SmileEvaluation) -> list[str]:
    if evaluation.classifier.units:
        unit = unit_name([case.photo for case in evaluation.cases])
        fitting = (
            f"fitted to this study's references and scored by {FOLDS}-fold "
            f"cross-validation, grouped by {unit}, with generated photos used for "
            "training only"
        )
    else:
        fitting = "fitted to the crops of Baidachna et al. (2024)"
    return [
        "Mouth crops were classified by a frozen EfficientNet-B0 with a linear last "
        f"layer, {fitting}.",
        "A smile was called gummy at a probability above 0.5.",
        f"Of the references, {evaluation.after_detector:,} had been made or changed "
        "after the CNN's answer was seen.",
    ]


def _detector(evaluation: DetectorEvaluation) -> list[str]:
    detector = evaluation.description
    if detector.kind == "custom":
        return [f"Lesions were outlined by the detector '{detector.name}'."]
    if detector.kind == "threshold":
        return [f"Lesions were outlined by {_threshold_method()}."]
    if detector.kind == "network":
        network = "napari-dental's two U-Nets, as shipped"
    else:
        network = (
            "napari-dental's U-Net, fine-tuned on part of the study and scored only on "
            f"the rest, divided by {unit_name(evaluation.study.cases())}"
        )
    return [
        f"Lesions were outlined by {network}.",
        f"Its training data: {detector.training_data.removeprefix('Trained on ')}",
        f"A tooth was called carious above a probability of {detector.caries_above}.",
    ]


def _threshold_method() -> str:
    settings = ThresholdDetector()
    return (
        f"the threshold method of Duong et al. (2021); {OUR_SETTINGS} "
        f"({settings.contrast:g}, {settings.threshold} of 255 and "
        f"{settings.smallest_lesion:.1%} of the tooth)"
    )


def _scoring_rule(evaluation: DetectorEvaluation) -> list[str]:
    rule = evaluation.overlap_rule
    by_presence = "if any lesion was found, and on a sound tooth if none was"
    if evaluation.leading_rule == "overlap":
        sentences = [
            f"A detection was correct on a carious tooth with an "
            f"{rule}, and on a sound tooth if it had no lesion."
        ]
    else:
        unoutlined = evaluation.without_outline
        sentences = [
            f"As {count(unoutlined, 'reference')} had no {evaluation.outline_name}, "
            "the main result is by presence: correct on a carious tooth "
            f"{by_presence}."
        ]
        if evaluation.mean_overlap.n:
            sentences.append(f"The others were also scored by {rule}.")
    if evaluation.clicked:
        teeth = count(len(evaluation.clicked.cases), "tooth", "teeth")
        sentences.append(f"Overlap with clicked outlines, on {teeth}, is given apart.")
    return sentences


def _unanswered_and_disputed(evaluation: StudyEvaluation) -> list[str]:
    subject = evaluation.study.kind.subject
    sentences = []
    unanswered = sum(not case.answered for case in evaluation.headline_cases)
    if unanswered:
        sentences.append(
            f"On {count(unanswered, 'photo')} no {subject} was found, which counted as "
            "a wrong answer."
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
    if findings.training:
        sentences += _classifiers(findings.training, findings)
    if findings.cnns:
        sentences.append(_cnns(findings))
    return sentences


def _classifiers(training: Training, findings: Findings) -> list[str]:
    view = training.end_to_end
    further_features = "colour and texture"
    if _has_embeddings(findings.evaluation):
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
        f"after {_threshold_method()}.",
    ]
    if "detector" in view.models:
        sentences.append("The detector's own grade was scored on the same teeth.")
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


def _has_embeddings(evaluation: StudyEvaluation | None) -> bool:
    if not isinstance(evaluation, DetectorEvaluation):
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
