"""The shipped models with their cards, and how a model is loaded and identified."""

from pathlib import Path

MODELS = Path(__file__).parent
"""The folder of the shipped models."""
