"""The detector beside each examiner, both scored against the other examiners."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.clicked import outlines_by_origin
from napari_dental.agreement.consensus import consensus_of, default_quorum
from napari_dental.caries.batch import detect_study
from napari_dental.caries.evaluation import DetectorEvaluation
from napari_dental.caries.scoring import ScoredTooth, two_by_two_by_overlap
from napari_dental.core.marking import Marking
from napari_dental.metrics.two_by_two import TwoByTwo
from napari_dental.progress import Progress, silent, track
from napari_dental.study import Reading


class ExaminerAndDetector(NamedTuple):
    """One examiner and the detector on the same teeth, by the overlap rule."""

    examiner: TwoByTwo
    detector: TwoByTwo

    def as_json(self) -> dict[str, Any]:
        return {
            "examiner": self.examiner.as_json(),
            "detector": self.detector.as_json(),
        }


def beside_examiners(
    evaluation: DetectorEvaluation, progress: Progress = silent
) -> dict[str, ExaminerAndDetector]:
    """Score each examiner, and the detector, against the other examiners' consensus.

    Only readings made before another answer was shown take part.
    """
    study = evaluation.study
    protocol = evaluation.protocol
    cases = load_cases(study, progress)
    # Where all four tie there is no reference, yet any three have a consensus. So
    # these are not the evaluation's own photos.
    shared = [case.photo for case in cases.all if len(case.blind) > 1]
    detections = detect_study(study, evaluation.detector, shared, progress).by_photo
    quorum = default_quorum(len(cases.examiners) - 1)

    by_examiner = {}
    for examiner in track(cases.examiners, progress, "Scoring the examiners"):
        examiner_cases = []
        detector_cases = []
        for case in cases.all:
            reading = case.blind.get(examiner)
            detection = detections.get(case.photo.id)
            if not (reading and reading.lesions and detection):
                continue
            others = [each for name, each in case.blind.items() if name != examiner]
            reference = _unclicked_consensus(others, evaluation, quorum)
            if not reference.lesions:
                continue
            examiner_cases.append(
                ScoredTooth.of(case.photo, reference, reading, protocol)
            )
            detector_cases.append(
                ScoredTooth.of(case.photo, reference, detection, protocol)
            )
        if examiner_cases:
            by_examiner[examiner] = ExaminerAndDetector(
                examiner=two_by_two_by_overlap(examiner_cases, protocol.seed),
                detector=two_by_two_by_overlap(detector_cases, protocol.seed),
            )
    return by_examiner


def _unclicked_consensus(
    readings: Sequence[Reading], evaluation: DetectorEvaluation, quorum: int
) -> Marking:
    """The readings' consensus, with no clicked outline in its lesions."""
    study = evaluation.study
    method = evaluation.protocol.consensus
    consensus = consensus_of(readings, study.scale, method, quorum)
    by_origin = outlines_by_origin(readings, consensus.grade, study)
    if consensus.lesions and by_origin:
        return consensus.with_changes(lesions=by_origin.unclicked)
    return consensus
