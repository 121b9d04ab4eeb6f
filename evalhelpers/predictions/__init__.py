"""The one table between a model and a number: each held-out row with its truth and answers."""
