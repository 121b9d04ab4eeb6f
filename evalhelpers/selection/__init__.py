"""Estimating how good a model is, and choosing among models, without the test set."""
