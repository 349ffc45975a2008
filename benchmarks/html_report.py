"""Measure the size, load time and search latency of report.html for 100,000 pages in 10,000 groups."""

import random
import statistics
import subprocess
from itertools import accumulate

from playwright.sync_api import sync_playwright

from benchmarks.harness import (
    OUTPUT_DIRECTORY,
    WORK_DIRECTORY,
    build_crawl_command,
    remove_directory,
    verify_page_count,
)
from tests.support.browser import find_browser_path

PAGE_COUNT, GROUP_COUNT, GROUP_SIZE = 100_000, 10_000, 3
SECTIONS = ("products", "blog", "guides", "recipes", "news", "support")
SITE_URL = "https://shop.test/"
RUN_COUNT = 5

# Seconds from the start of navigation until a frame with the groups has been drawn.
LOAD_TIME_SCRIPT = """async () => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  while (!document.querySelector(".group")) await frame();
  await frame();
  return performance.now() / 1000;
}"""
# Seconds from the keystroke until the next frame has been drawn.
SEARCH_TIME_SCRIPT = """async (query) => {
  const box = document.getElementById("search"), startTime = performance.now();
  box.value = query;
  box.dispatchEvent(new Event("input", {bubbles: true}));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - startTime) / 1000;
}"""


def benchmark_html_report():
    directory = remove_directory(WORK_DIRECTORY / "natural-language")
    paths = _write_site(directory)
    subprocess.run(build_crawl_command(folder=directory, site_url=SITE_URL), check=True, stdout=subprocess.DEVNULL)
    verify_page_count(PAGE_COUNT)
    _measure_report(["e", "oak shop", "/blog/ ra", SITE_URL + paths[-1], "qqq"])


def _measure_report(queries):
    report, load_seconds, search_seconds = OUTPUT_DIRECTORY / "report.html", [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser_path())
        for _ in range(RUN_COUNT):
            with browser.new_page() as tab:
                tab.goto(report.as_uri())
                load_seconds.append(tab.evaluate(LOAD_TIME_SCRIPT))
                search_seconds += [tab.evaluate(SEARCH_TIME_SCRIPT, query) for query in queries]
                if tab.locator("#truncation-warning").count() or tab.inner_text("#group-count") != f"{GROUP_COUNT:,}":
                    raise SystemExit("the report does not contain every group and row")
    print(
        f"{PAGE_COUNT:,} pages, {GROUP_COUNT:,} groups: {report.stat().st_size / 1e6:.1f} MB,"
        f" opens in {statistics.median(load_seconds):.2f} s, slowest search {max(search_seconds):.3f} s"
    )


def _write_site(directory):
    """Write the site to `directory`, and return its file paths.

    Titles and URLs use 20,000 words with a Zipf distribution, because numbered ones would compress too well.
    """
    rng = random.Random(1)
    syllables = [first + vowel + last for first in "bcdfghklmnprstvw" for vowel in "aeiou" for last in ("", *"nrst")]
    vocabulary = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(10, len(vocabulary) + 10)))

    def generate_words(word_count):
        return " ".join(rng.choices(vocabulary, cum_weights=weights, k=word_count)).capitalize()

    headings = [generate_words(rng.randint(4, 8)) for _ in range(PAGE_COUNT)]
    slugs = ("-".join(heading.lower().split()[:5]) for heading in headings)
    paths = [
        "index.html",
        *(f"{rng.choice(SECTIONS)}/{slug}-{index % 97}.html" for index, slug in enumerate(slugs) if index),
    ]
    for section in SECTIONS:
        (directory / section).mkdir(parents=True)
    for index, path in enumerate(paths):
        group, group_offset = divmod(PAGE_COUNT - 1 - index, GROUP_SIZE)
        # Every page of a group takes the title of the group's first page.
        first_index = index + group_offset - GROUP_SIZE + 1 if group < GROUP_COUNT else index
        if first_index == index or group % 2:  # in every other group the pages are copies
            content = f"<h1>{headings[index]}</h1><p>{generate_words(60)}"
        links = "".join(f'<a href="/{child}">more</a>' for child in paths[10 * index + 1 : 10 * index + 11])
        (directory / path).write_text(
            f'<!doctype html><title>{headings[first_index]} | The Oak Shop</title><meta name="description"'
            f' content="{generate_words(22)}"><main>{content}</main><nav>{links}</nav>'
        )
    return paths
