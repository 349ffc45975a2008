"""Download handlers, and the bodies, cookies, redirects and rate limits of their requests."""
