"""The outline editor's keys, in words."""

from napari_dental.study import Study
from napari_dental.widgets.common.drawing import tools
from napari_dental.widgets.common.key_sheet import KeyGroup

MOVING_KEYS = {
    "Wheel": "Zoom in and out.",
    "Space": "Hold it and drag, to move the photo.",
}


def grade_keys(study: Study) -> dict[str, str]:
    worst = len(study.scale.grades) - 1
    if worst == 1:
        return {}
    return {f"1–{worst}": "Choose the grade to outline with."}


def tool_keys(study: Study) -> KeyGroup:
    actions = {}
    for tool in (*tools.TOOLS, tools.TOOTH, tools.HIDE, tools.UNDO, tools.REDO):
        if tool is not tools.CLICK or study.protocol.offers_click_to_outline:
            actions[tool.key] = f"{tool.name}: {tool.tip[0].lower()}{tool.tip[1:]}"
    actions["[ ]"] = "A smaller or a larger brush."
    actions["Esc"] = "Drop a half-drawn outline."
    return KeyGroup("Outlining", actions)


def editor_keys(study: Study) -> list[KeyGroup]:
    """For an editor that is not part of a reading form."""
    closing = {"Enter": "Finish a half-drawn outline."}
    others = grade_keys(study) | closing | MOVING_KEYS
    return [tool_keys(study), KeyGroup("Grading and looking", others)]
