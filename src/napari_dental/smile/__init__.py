"""Gummy smiles: finding the mouth, the classifier, and capture from a camera."""
