"""Graded assignments: `evalhelpers assign` and `evalhelpers grade`."""
