"""Fixtures that open report.html in Chromium."""

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def chromium(browser):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser)


@pytest.fixture
def open_report(chromium, tmp_path):
    page, events, file = chromium.new_page(permissions=["clipboard-read", "clipboard-write"]), [], tmp_path / "r.html"
    page.set_default_timeout(15_000)
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)

    def open_html(reports):
        file.write_text(reports.html, encoding="utf-8")
        page.goto(file.as_uri())
        page.wait_for_selector("#search")
        return page

    yield open_html
    page.close()
    assert set(events) == {file.as_uri()}, "the report made a request or hit an error"
