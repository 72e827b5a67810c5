"""Blind annotation, agreement and caries detection for dental photographs."""
