"""The shipped models with their cards, and how a model is loaded and identified."""
