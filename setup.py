"""scrapyd-deploy builds its egg through this file; pyproject.toml holds the details."""

from setuptools import setup

setup()
