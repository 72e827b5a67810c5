"""The names of the files and folders that make up a study."""

from napari_dental.study.rules.protocol import PROTOCOL_FILE

STUDY_ENTRIES = (
    PROTOCOL_FILE,
    "photos",
    "readings",
    "rounds",
    "seen",
    "decisions",
    "tags",
    "changes",
    "copies",
    "splitting",
    "results",
    "erased",
)
