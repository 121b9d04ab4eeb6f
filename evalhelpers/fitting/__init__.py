"""Fitting fresh copies of a model, in the one loop that all of `selection` shares."""
