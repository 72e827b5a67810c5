"""How the window names a grade."""

from napari_dental.core.scale import Scale


def grade_in_words(scale: Scale, grade: int) -> str:
    """Such as "ICDAS 3" or "cavitated"."""
    name = scale.names[grade]
    return f"ICDAS {name}" if scale.name == "icdas" else name
