"""Corrections to a study's photos: their details, exclusions and splits.

``kinds.py`` has the records, ``applying.py`` works out what they come to, and the
other modules make them.
"""
