"""A study's rules: the protocol in force, and the log of how it has been changed."""
