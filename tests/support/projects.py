"""A project directory with a static site, and builders for its files."""

import csv
import json

from tests.support.commands import run_titlecrawl
from tests.support.server import build_canonical_link, build_page

PRODUCTION_URL = "https://docs.example.test/manual/"
MANUAL_FILES = {
    "index.html": build_page(
        "The manual", "install/", "/manual/pricing", "lost/", head=build_canonical_link(PRODUCTION_URL)
    ),
    "install/index.html": build_page(
        "Start here", "../lost/", body="<h1>Install</h1>", head=build_canonical_link(PRODUCTION_URL + "install/")
    ),
    "pricing.html": build_page("Start here", body="<h1>Pricing</h1>"),
    "v1/faq/index.html": build_page("Questions", body="<h1>Questions on version one</h1>"),
    "v2/faq/index.html": build_page("Questions", body="<h1>What people ask of the second</h1>"),
    "404.html": build_page("Start here"),
}


class Project:
    """A project directory with a static site in `public`."""

    def __init__(self, path):
        self.path, self.site_directory, self.output_directory = path, path / "public", path / "audit"

    def write_site(self, files):
        for name, content in files.items():
            (self.site_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.site_directory / name).write_text(content, encoding="utf-8")
        return self

    def run(self, *arguments, **options):
        result = run_titlecrawl(*arguments, cwd=self.path, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def audit(self, *arguments, **options):
        return self.run("./public", "--out", "audit", "--overwrite", *arguments, **options)

    @property
    def report(self):
        return json.loads((self.output_directory / "report.json").read_bytes())

    @property
    def groups(self):
        report = self.report
        return sorted([url.removeprefix(report["site"]) for url in group["urls"]] for group in report["duplicates"])

    def read_csv_rows(self, name):
        with (self.output_directory / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


def build_sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def build_app_shell(base):
    return f'<!doctype html><title>App</title><div id="root"></div><script src="{base}app.js"></script>'
