"""The parts of the Train and Review steps."""
