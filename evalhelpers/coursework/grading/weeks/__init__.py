"""A module for each week, with `draw(random)` for a student's data and `problems(**data)`."""
