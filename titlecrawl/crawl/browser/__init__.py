"""Page rendering in Chromium. Playwright is imported only when the first page needs rendering."""
