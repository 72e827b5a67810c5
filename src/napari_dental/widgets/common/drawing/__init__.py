"""The tools that draw on a photo."""
