"""All the keys of a reading, in words."""

from napari_dental.core.study_kind import SMILE
from napari_dental.study import Study
from napari_dental.widgets.annotate.draft_card import ACCEPT_KEY, EDIT_KEY
from napari_dental.widgets.annotate.questions import codes_key, question_keys
from napari_dental.widgets.annotate.typed_code import first_digit_question
from napari_dental.widgets.common.choice_keys import choice_keys
from napari_dental.widgets.common.drawing.editor_keys import (
    MOVING_KEYS,
    grade_keys,
    tool_keys,
)
from napari_dental.widgets.common.key_sheet import KeyGroup

CANNOT_ASSESS = {"X": "Cannot assess. On to the next photo."}
NOTE = {"N": "Write a note."}
SCALE = {"M": "Set the scale, to have millimetres."}
WHEEL = {"Wheel": "Zoom in and out. Drag to move."}
OTHER_PICTURES = {
    "V": "The next view of the tooth, if it has others.",
    "W": "The whole photo, if the tooth was split off one.",
    "I": "Example pictures, if the scale has any.",
}
DRAFT_KEYS = {ACCEPT_KEY: "Accept a model's draft. On to the next photo."}
EDIT_DRAFT_KEY = {EDIT_KEY: "Turn a draft's outline into paint."}
LOOKING_KEYS = {
    ", .": "Darker or brighter.",
    "- =": "Less or more contrast.",
    "R": "Reset the light and the zoom.",
    "Left Right": "The previous or the next photo.",
    "L": "The list of your photos.",
    "?": "Show all the keys.",
}


def reading_keys(study: Study) -> list[KeyGroup]:
    if study.kind is SMILE:
        return _smile_keys(study)
    answering = _answering_keys(study) | CANNOT_ASSESS | NOTE
    if _has_drafts(study):
        answering |= DRAFT_KEYS
        if study.scale.has_outlines:
            answering |= EDIT_DRAFT_KEY
    if not study.scale.has_outlines:
        return [
            KeyGroup("Answering", answering),
            KeyGroup("Looking", WHEEL | LOOKING_KEYS | OTHER_PICTURES),
        ]
    return [
        KeyGroup("Answering", answering | SCALE),
        tool_keys(study),
        KeyGroup("Looking", MOVING_KEYS | LOOKING_KEYS | OTHER_PICTURES),
    ]


def _has_drafts(study: Study) -> bool:
    kinds = [plan.kind for plan in study.rounds().values()]
    return study.protocol.purpose == "label" or "assisted" in kinds


def _answering_keys(study: Study) -> dict[str, str]:
    scale = study.scale
    if scale.outlines == "required":
        grading = "Choose the grade to outline with."
    elif scale.outlines == "optional":
        grading = "Choose the grade, for the tooth or the brush."
    elif scale.questions:
        grading = "Choose the tooth's grade."
    else:
        grading = "Give that grade. On to the next photo."
    healthy = scale.label(0)
    healthy_key = choice_keys(scale.names)[0]
    keys = {healthy_key: f"{healthy[0].upper()}{healthy[1:]}. On to the next photo."}
    keys |= grade_keys(study, grading)
    first_digit = first_digit_question(scale)
    if first_digit:
        keys[healthy_key] = f"Choose {healthy}. Twice: on to the next photo."
        digits = f"{min(first_digit.choices)}–{max(first_digit.choices)}"
        keys[digits] = f"Two digits: the {first_digit.name}, then the grade."
        keys["Backspace"] = "Take a digit back."
    for question, key in question_keys(scale).items():
        if key:
            keys[key] = f"Answer “{question.name}”, with a second key."
    keys["Enter"] = "Done. On to the next photo."
    if scale.special_codes:
        keys[codes_key(scale)] = "A code in place of a grade, with a second key."
    return keys


def _smile_keys(study: Study) -> list[KeyGroup]:
    verdicts = {
        str(grade): f"{name.capitalize()}. On to the next photo."
        for grade, name in enumerate(study.scale.names)
    }
    measuring = SCALE | {
        "D": "Measure the gum that shows.",
        "P": "Let the model propose the measurement.",
        "G": "Accept the proposed points.",
    }
    looking = WHEEL | LOOKING_KEYS
    if study.protocol.purpose == "label":
        looking["H"] = "With the model's help: where it looked."
    return [
        KeyGroup("Answering", verdicts | CANNOT_ASSESS | NOTE),
        KeyGroup("Looking", looking),
        KeyGroup("Measuring", measuring),
    ]
