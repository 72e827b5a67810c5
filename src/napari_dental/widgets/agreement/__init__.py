"""The Agreement step: the figures, and the panel meeting."""
