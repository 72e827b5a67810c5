"""The scikit-learn classifiers, and their cross-validation."""
