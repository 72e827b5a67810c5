"""The parts of the Agreement step: the figures, the panel's queue, and its sitting on one photo."""
