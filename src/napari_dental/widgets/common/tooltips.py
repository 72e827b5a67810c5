"""Tooltips that wrap, and that show users' text as it is."""

from html import escape

from napari_dental.report.glossary import explain_statistics


def as_tooltip(words: str) -> str:
    """Plain paragraphs as rich text, which is the only kind that Qt wraps."""
    paragraphs = [paragraph for paragraph in words.split("\n\n") if paragraph]
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)


def statistics_tooltip(words: str) -> str:
    """What the statistics named in `words` mean. Empty if they name none."""
    return as_tooltip(explain_statistics(words))
