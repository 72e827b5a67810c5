"""How good a model's answers are. It knows no disease."""
