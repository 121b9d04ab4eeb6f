"""From a model or a table to one honest page."""
