"""Values that every package shares. They touch no files and no Qt."""
