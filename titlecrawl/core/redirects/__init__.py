"""The syntax of redirect files: four formats to write, and `_redirects` to read."""
