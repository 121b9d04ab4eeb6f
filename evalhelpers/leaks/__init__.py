"""Ways in which held-out rows are not new: copies, rows that a model saw, target leakage."""
