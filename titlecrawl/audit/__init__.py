"""Evaluates a crawl: indexability, duplicate groups, title checks, coverage and changes since a baseline."""
