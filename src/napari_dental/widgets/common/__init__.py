"""What several steps of the dock share."""
