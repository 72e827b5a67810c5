"""Matching names to photos, and what the photo table says about them."""
