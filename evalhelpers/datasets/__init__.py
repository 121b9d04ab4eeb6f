"""The data that the lessons use."""
