"""The Label step of a smile study."""
