"""The two polynomial models that the lessons fit."""
