"""The start page, and the ways from it to a study."""
