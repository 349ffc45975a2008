"""Pure functions and values, with no dependency on Scrapy, a database or the network."""
