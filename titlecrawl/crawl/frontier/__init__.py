"""Scheduling: which URLs are fetched, in which order, and how their results are stored."""
