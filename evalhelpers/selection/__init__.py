"""Splitting rows, and fitting and scoring models on the parts."""
