"""The worker processes that parse responses, and the requests that render them."""
