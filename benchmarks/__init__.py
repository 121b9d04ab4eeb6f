"""Our speed as a ratio to a peer's, on the same work in the same run: `python -m benchmarks`."""
