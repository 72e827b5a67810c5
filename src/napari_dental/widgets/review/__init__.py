"""The Review step: the photos behind each cell of a confusion matrix."""
