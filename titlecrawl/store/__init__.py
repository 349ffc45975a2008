"""Persistence: crawl.db, the output directory, the Redis job and the files of a built site."""
