"""All the keys of a reading, in words."""

from napari_dental.study import Study
from napari_dental.widgets.common.drawing.editor_keys import (
    MOVING_KEYS,
    grade_keys,
    tool_keys,
)
from napari_dental.widgets.common.key_sheet import KeyGroup

CANNOT_ASSESS = {"X": "Cannot assess. On to the next photo."}
NOTE = {"N": "Write a note."}
SCALE = {"M": "Set the scale, to have millimetres."}
LOOKING_KEYS = {
    ", .": "Darker or brighter.",
    "- =": "Less or more contrast.",
    "R": "Reset the light and the zoom.",
    "Left Right": "The previous or the next photo.",
    "L": "The list of your photos.",
    "?": "Show all the keys.",
}


def reading_keys(study: Study) -> list[KeyGroup]:
    if not study.kind.has_outlines:
        return _smile_keys(study)
    verdicts = {
        "0": "Sound. On to the next photo.",
        **grade_keys(study),
        "Enter": "Done. On to the next photo.",
    }
    return [
        KeyGroup("Answering", verdicts | CANNOT_ASSESS | NOTE | SCALE),
        tool_keys(study),
        KeyGroup("Looking", MOVING_KEYS | LOOKING_KEYS),
    ]


def _smile_keys(study: Study) -> list[KeyGroup]:
    verdicts = {
        "0": "Normal. On to the next photo.",
        "1": "Gummy. On to the next photo.",
    }
    measuring = SCALE | {"D": "Measure the gum that shows."}
    looking = {"Wheel": "Zoom in and out. Drag to move."} | LOOKING_KEYS
    if study.protocol.purpose == "label":
        looking["H"] = "With the model's help: where it looked."
    return [
        KeyGroup("Answering", verdicts | CANNOT_ASSESS | NOTE),
        KeyGroup("Looking", looking),
        KeyGroup("Measuring", measuring),
    ]
