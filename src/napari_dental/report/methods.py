"""The methods paragraph, written from what was actually done."""

from importlib.metadata import version

from napari_dental import __version__
from napari_dental.agreement.consensus import default_quorum
from napari_dental.estimate import SAMPLES
from napari_dental.report import smile
from napari_dental.report.findings import Findings
from napari_dental.smile.evaluation import SmileEvaluation
from napari_dental.study import Study
from napari_dental.wording import count, listing

SCALES = {
    "icdas": "ICDAS codes 0–6, merged for analysis into sound (0), non-cavitated (1–2) and cavitated (3–6)",
    "merged": "three classes: sound, non-cavitated and cavitated",
    "binary": "two classes: sound and caries",
    "smile": "two classes: normal and gummy",
}
OUTLINES = {
    "majority": "what at least half of those who saw caries marked",
    "staple": "estimated by STAPLE",
}
LIBRARIES = {
    "NumPy": "numpy",
    "OpenCV": "opencv-python-headless",
    "scikit-learn": "scikit-learn",
}


def methods(findings: Findings) -> str:
    protocol = findings.study.protocol
    libraries = listing(
        f"{name} {version(package)}" for name, package in LIBRARIES.items()
    )
    closing = (
        f"Intervals are 95% percentile intervals from {SAMPLES:,} bootstrap samples of patients, or Wilson's "
        f"where a proportion is 0 or 1. Analyses used napari-dental {__version__} with {libraries}, "
        f"and the seed {protocol.seed}."
    )
    return " ".join(
        [
            *_reading(findings),
            *_detection(findings),
            *_classification(findings),
            closing,
        ]
    )


def _reading(findings: Findings) -> list[str]:
    protocol, examiners = (
        findings.study.protocol,
        len(findings.study.readings.examiners()),
    )
    who = count(examiners, "simulated examiner" if protocol.synthetic else "examiner")
    what = "Synthetic photos" if protocol.synthetic else "Photos"
    said = [f"{what} were graded by {who} on {SCALES[protocol.scale]}."]
    outlined = findings.study.scale.outlined
    said.append(
        _clicking(findings.study)
        if outlined
        else f"Gummy was defined as {protocol.gummy.rstrip('.')}."
    )
    if examiners < 2:
        return [
            *said,
            "The reference was the panel's decision where there was one, else the examiner's reading.",
        ]
    quorum = count(protocol.quorum or default_quorum(examiners), "reading")
    rule = (
        "presence and then class were settled by more than half of the votes, "
        f"and the lesion's outline was {OUTLINES[protocol.consensus]}"
        if outlined
        else "the class was settled by more than half of the votes"
    )
    return [
        *said,
        "Agreement was computed on blind readings, before any discussion.",
        f"A consensus needed {quorum}; {rule}.",
        "The reference was the panel's decision where there was one, else the consensus.",
    ]


def _clicking(study: Study) -> str:
    answers = study.readings.answers()
    readings = [
        reading
        for photo in study.cases()
        for reading in answers.done(photo.id).values()
    ]
    clicked = sum(reading.clicked_outline for reading in readings)
    if not clicked and not study.protocol.click_to_outline:
        return "Click-to-outline was switched off."
    return f"Click-to-outline was used in {clicked:,} of {count(len(readings), 'finished reading')}."


def _detection(findings: Findings) -> list[str]:
    if not (evaluation := findings.evaluation):
        return []
    if isinstance(evaluation, SmileEvaluation):
        return smile.methods(evaluation)
    if evaluation.protocol.detector == "threshold":
        detector = "the threshold method of Duong et al. (2021)"
    elif evaluation.protocol.tuned_model:
        detector = "napari-dental's U-Net, fine-tuned on some of the study's patients and scored on the others"
    else:
        detector = "napari-dental's two U-Nets, which were not trained on this study"
    return [
        f"Lesions were outlined by {detector}.",
        f"A detection was correct on a carious tooth with an {evaluation.rule}, and on a sound tooth if it "
        "had no lesion.",
        f"Of the references, {evaluation.after_detector:,} had been made or changed after the detector's "
        "answer was seen.",
    ]


def _classification(findings: Findings) -> list[str]:
    protocol, said = findings.study.protocol, []
    if training := findings.training:
        said += [
            "A support vector machine, a random forest, k nearest neighbours, gradient boosted trees and "
            "logistic regression graded each tooth from its lesion's length, width, smoothness, area ratio "
            "and convex area, in fractions of the tooth's size; a further logistic regression also read "
            "colour and texture"
            + (
                ", and the detector's class probabilities and embedding."
                if protocol.detector == "network"
                else "."
            ),
            f"They were evaluated by {training.end_to_end.folds}-fold cross-validation, stratified by class "
            "and grouped by patient, with scaling, class weights, tuning and the choice of the best "
            "classifier confined to the training folds.",
            "The paper's pipeline, run on the same folds, is the threshold method and support vector machine "
            "of Duong et al. (2021).",
        ]
    if findings.cnns:
        networks = listing(
            f"{cnn.title} ({'from ImageNet weights' if cnn.pretrained else 'from scratch'})"
            for cnn in findings.cnns.values()
        )
        said.append(
            f"For comparison, {networks} were trained in Keras on teeth of {protocol.cnn_pixels} pixels for "
            f"{count(protocol.cnn_epochs, 'epoch')}, with Adam at a learning rate of "
            f"{protocol.cnn_learning_rate:g} and the patients split 80/10/10."
        )
    return said
