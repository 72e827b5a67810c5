"""Reading and writing files so that a crash or a sync tool loses nothing."""
