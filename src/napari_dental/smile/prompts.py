"""The prompts with which Baidachna et al. generated photos, by label."""

PROMPTS = {
    "gummy": (
        "frontal portrait of a person smiling, "
        "three millimeters between the teeth and the upper lip"
    ),
    "normal": "frontal portrait of a person smiling",
}
