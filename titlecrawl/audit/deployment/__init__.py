"""Compares a crawl with a baseline crawl, URL by URL: which edits were deployed, and which pages changed."""
