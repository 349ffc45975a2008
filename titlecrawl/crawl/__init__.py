"""The Scrapy components of an audit."""
