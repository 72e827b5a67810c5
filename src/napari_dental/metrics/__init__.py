"""Scoring any model's answers against the reference. Nothing here knows a disease."""
