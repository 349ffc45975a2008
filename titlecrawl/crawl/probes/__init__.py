"""Extra requests that detect session IDs, production origins, interstitials, soft 404s and script titles."""
