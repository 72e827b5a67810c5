"""Folds, classifiers and Keras networks. The only package that imports TensorFlow, in a child process."""
