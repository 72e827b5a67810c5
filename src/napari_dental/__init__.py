"""Blind annotation, agreement and caries detection for dental photographs."""

__version__ = "0.1.0"
