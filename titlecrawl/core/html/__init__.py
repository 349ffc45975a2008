"""Parses HTML pages and sitemaps."""
