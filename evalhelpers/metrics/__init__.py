"""Scores for predictions. Each takes the truth first, and needs nothing but NumPy."""
