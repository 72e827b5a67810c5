"""A model's name, as commands and records have it, in the words of a sentence."""

OWN_MODELS = {
    "detector": "the detector",
    "threshold": "the threshold method",
    "cross-fitted": "the retrained detector",
    "grader": "the grader",
    "CNN": "the smile network",
}


def model_in_words(name: str) -> str:
    """An imported model keeps the name that it was given."""
    return OWN_MODELS.get(name, name)
