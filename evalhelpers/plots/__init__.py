"""One result in, one matplotlib figure out. Every figure has a title and alt text."""
