"""The parts of the annotation bench. The panel and the tooth splitter use its editor too."""
