"""The smile mirror's window."""
