"""Where a photo stands with the panel, in words that need no manual."""

from napari_dental.agreement.cases import Cases
from napari_dental.agreement.panel import count_standings
from napari_dental.core.wording import count

PLAIN_STANDINGS = {
    "tie": "tied on the label",
    "tie on presence": "tied between sound and caries",
    "tie on class": "tied on how severe the caries is",
    "no shared outline": "outlined in different places",
    "awaiting readings": "waiting for more readings",
    "referred": "sent to the panel",
    "outlines differ": "agreed, but outlined differently",
}


def plain_standing(words: str) -> str:
    """What `panel.standing` or a queue's reason says, for the screen."""
    return PLAIN_STANDINGS.get(words, words)


def summarise_standings(cases: Cases) -> str:
    """How many photos stand where, and how many readings each needs."""
    if not cases.all:
        return "The study has no photos."
    summary = (
        f"{count_standings(cases, plain_standing)} "
        f"A photo needs {count(cases.quorum, 'reading')} to count as agreed."
    )
    scale = cases.study.scale
    if scale.merged != scale:
        classes = ", ".join(scale.merged.names)
        summary += f" They need only agree on its class ({classes}), not its code."
    return summary
