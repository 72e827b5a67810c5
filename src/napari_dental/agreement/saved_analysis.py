"""A study's agreement, kept so that it comes back at once while nothing changes."""

from napari_dental.agreement.result import Agreement
from napari_dental.progress import Progress, silent
from napari_dental.study import Study
from napari_dental.study.saved_results import saved_or_made

NO_BEARING_ON_AGREEMENT = ("results", "tags")
"""The study's folders that hold only what models gave, and what was said of that."""


def saved_analysis(
    study: Study, progress: Progress = silent, *, grouping: str | None = None
) -> Agreement:
    """What `analyse` gives for the study as it is now."""

    def analysis() -> Agreement:
        # Only here, as a saved analysis opens without this slow import.
        from napari_dental.agreement.analysis import analyse

        return analyse(study, progress, grouping=grouping)

    return saved_or_made(
        study,
        "analysis",
        Agreement,
        analysis,
        settings=grouping,
        ignoring=NO_BEARING_ON_AGREEMENT,
    )
