"""Other tools' outlines and masks: one module for each format, and what they share."""
