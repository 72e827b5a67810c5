"""The report's Methods section. Every sentence follows from the study's records."""
