"""Finds the cause of each duplicate group, and the edits that resolve it."""
