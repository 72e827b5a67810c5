"""The detector beside each examiner, both scored against the consensus of the other examiners."""

from typing import NamedTuple

from napari_dental.agreement.cases import load_cases
from napari_dental.agreement.clicked import outlines_by_origin
from napari_dental.agreement.consensus import consensus_of, default_quorum
from napari_dental.caries.batch import detect_study
from napari_dental.caries.evaluation import Evaluation
from napari_dental.caries.scoring import Scored, Tally
from napari_dental.progress import Progress, silent, track


class Peer(NamedTuple):
    """On the same teeth, by the overlap rule."""

    examiner: Tally
    detector: Tally


def beside_examiners(
    evaluation: Evaluation, progress: Progress = silent
) -> dict[str, Peer]:
    """By examiner. Only answers given before another was shown take part.

    The others' consensus outline is made of their hand-drawn outlines alone.
    """
    study, protocol = evaluation.study, evaluation.protocol
    cases, peers = load_cases(study, progress), {}
    # Photos on which all four tie have no reference, yet any three of them have a consensus.
    shared = [case.photo for case in cases.all if len(case.blind) > 1]
    detections = detect_study(study, evaluation.detector, shared, progress).by_photo
    quorum = default_quorum(len(cases.examiners) - 1)
    for who in track(cases.examiners, progress, "Scoring the examiners"):
        own, detector = [], []
        for case in cases.all:
            blind = dict(case.blind)
            reading, detection = blind.pop(who, None), detections.get(case.photo.id)
            if not (reading and reading.lesions and detection):
                continue
            others = consensus_of(
                blind.values(), study.scale, protocol.consensus, quorum
            )
            by_origin = outlines_by_origin(blind.values(), others.grade, study)
            if others.lesions and by_origin:
                others = others.with_changes(lesions=by_origin.hand_drawn)
            if others.lesions:
                own.append(Scored.of(case.photo, others, reading, protocol))
                detector.append(Scored.of(case.photo, others, detection, protocol))
        if own:
            peers[who] = Peer(
                *(
                    Tally.of(side, protocol.seed, by_overlap=True)
                    for side in (own, detector)
                )
            )
    return peers
