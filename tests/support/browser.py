"""Locate the browser for the tests. As a script, exit with status 0 if one is installed."""

import subprocess
import sys

from titlecrawl.crawl.browser.errors import BrowserUnavailableError
from titlecrawl.crawl.browser.launcher import find_installed_browsers

_PRINT_PLAYWRIGHT_PATH_SCRIPT = (
    "from playwright.sync_api import sync_playwright as s\nwith s() as p: print(p.chromium.executable_path)"
)


def find_browser_path():
    try:
        paths = find_installed_browsers("") or find_installed_browsers(_get_playwright_browser_path())
    except BrowserUnavailableError:
        return None
    return paths[0] if paths else None


def _get_playwright_browser_path():
    return subprocess.run(
        [sys.executable, "-c", _PRINT_PLAYWRIGHT_PATH_SCRIPT], capture_output=True, text=True
    ).stdout.strip()


if __name__ == "__main__":
    sys.exit(find_browser_path() is None)
