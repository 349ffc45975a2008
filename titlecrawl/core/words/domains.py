"""Parts of domain names."""

SECOND_LEVEL_DOMAINS = ("co", "com", "org", "net", "gov", "ac")  # under a country code, as in example.co.uk
