"""`make bench` runs these. docs/performance.md has the results."""
