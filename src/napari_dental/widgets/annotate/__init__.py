"""The Annotate step: one examiner reads one round, blind."""
