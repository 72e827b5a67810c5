"""What the panel has done about a photo so far, in sentences."""

from napari_dental.agreement.cases import Case
from napari_dental.core.scale import Scale
from napari_dental.core.wording import listing
from napari_dental.study.decisions import PanelAction, describe_doubt


def describe_history(case: Case, scale: Scale) -> str:
    """The latest ruling, and what has happened since; empty if nothing has."""
    sentences = []
    if case.doubt:
        sentences.append(describe_doubt(case.doubt, case.photo.name))
    elif case.ruling and case.ruling.marking:
        grade = scale.names[case.ruling.marking.grade or 0]
        sentences.append(_describe_action(f"Graded {grade}", case.ruling))
    elif case.ruling:
        sentences.append(_describe_action("Withdrawn", case.ruling))
    if len(case.changed) == 1:
        sentences.append(f"Since then, the reading by {case.changed[0]} has changed.")
    elif case.changed:
        names = listing(case.changed)
        sentences.append(f"Since then, the readings by {names} have changed.")
    if case.new_readers:
        names = listing(case.new_readers)
        sentences.append(f"{names} read the photo only after that decision.")
    if case.referral:
        sentences.append(_describe_action("Referred", case.referral))
    return " ".join(sentences)


def _describe_action(what: str, action: PanelAction) -> str:
    local_time = action.when.astimezone()
    why = action.why.rstrip(".")
    return f"{what} by {action.who} on {local_time:%d %b %Y, %H:%M}: {why}."
