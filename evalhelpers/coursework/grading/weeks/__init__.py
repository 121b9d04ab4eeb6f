"""A module for each week, with `draw(random)` for a student's data and `problems(**data)`.

`open_problems(**data)` adds one in plain scikit-learn, and one that is answered in words.
"""
