"""The paragraphs of Methods, in order."""

from importlib.metadata import version

from napari_dental import __version__
from napari_dental.core.estimate import SAMPLES
from napari_dental.core.wording import listing
from napari_dental.report.checklists import guidelines_for
from napari_dental.report.findings import Findings
from napari_dental.report.methods import assisted, examiners, margin, models
from napari_dental.report.patients import describe_units, unit_name

LIBRARIES = {
    "NumPy": "numpy",
    "OpenCV": "opencv-python-headless",
    "scikit-learn": "scikit-learn",
}


def methods(findings: Findings, *, counts_patients: bool = False) -> list[str]:
    """One text for each paragraph that has something to say."""
    study = findings.study
    answers = study.readings.answers()
    paragraphs = [
        examiners.reading(study, answers),
        examiners.agreement(findings.agreement),
        examiners.reference(findings.loaded.cases, answers),
        _patients(findings) if counts_patients else [],
        models.detection(findings) + margin.when_set(study),
        models.classification(findings),
        assisted.assisted_reading(findings.assisted),
        _statistics(findings),
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _patients(findings: Findings) -> list[str]:
    sentences = [
        "A patient's teeth were counted at each threshold. A tooth in several photos "
        "counted once, at its worst, and one that was not seen or graded was left out."
    ]
    if len(findings.agreement.examiners) > 1:
        sentences.append(
            "Examiners' counts of the same teeth were compared by ICC(2,1), with the "
            "words of Koo and Li, and by Bland and Altman's limits of agreement."
        )
    return sentences


def _statistics(findings: Findings) -> list[str]:
    photos = findings.study.cases()
    libraries = listing(
        f"{name} {version(package)}" for name, package in LIBRARIES.items()
    )
    return [
        describe_units(photos),
        "Intervals are 95% intervals. A proportion has Wilson's, on the effective "
        "number of photos; balanced accuracy combines those of its classes; the AUC "
        "has the wider of the bootstrap's and Newcombe's score interval; and other "
        f"figures have a percentile interval from {SAMPLES:,} bootstrap samples, "
        f"drawn by {unit_name(photos)}.",
        f"Analyses used napari-dental {__version__} with {libraries}, and the seed "
        f"{findings.study.protocol.seed}.",
        *_guidelines(findings),
    ]


def _guidelines(findings: Findings) -> list[str]:
    names = listing(guidelines_for(findings))
    return [f"The checklists follow {names}."] if names else []
