"""Scripts that maintain the course. They are not part of the package."""
