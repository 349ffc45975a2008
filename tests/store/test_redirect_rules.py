"""A directory's `_redirects` file."""

from pathlib import Path

import pytest

from tests.support.audit_sites import build_article
from tests.support.server import build_page
from titlecrawl.store.static_site import RuleResponse, StaticSite

ORIGIN = "https://example.com"
FILE_NAMES = ("index.html", "old/index.html", "note.html", "new/index.html", "missing.html")


def build_static_site(project, rules, base_path="/"):
    project.write_site({name: build_page(name) for name in FILE_NAMES})
    (project.site_directory / "_redirects").write_bytes(rules if isinstance(rules, bytes) else rules.encode())
    return StaticSite(str(project.site_directory), ORIGIN + base_path)


def resolve_path(project, static_site, path):
    """Return the name of the file at `path`, or the status and location of the response."""
    result = static_site.resolve_url(ORIGIN + path)
    if isinstance(result, RuleResponse):
        return f"{result.status} {(result.location or '').removeprefix(ORIGIN)}".strip()
    return str(result.relative_to(project.site_directory)) if isinstance(result, Path) else result


@pytest.mark.parametrize(
    ("rules", "path", "expected"),
    [
        ("/gone /new/", "/gone/", "301 /new/"),
        ("/gone/ /new/ 302", "/gone?a=1", "302 /new/?a=1"),
        ("/gone /new/", "/Gone", None),
        ("/old/ /new/ 301", "/old/", "old/index.html"),
        ("/old /new/ 301!", "/old/", "301 /new/"),
        ("/old /new/ 301!", "/old/index.html", "301 /new/"),
        ("/note /new/ 301!", "/note.html", "301 /new/"),
        ("/note.html /note 301!", "/note", "note.html"),
        ("/old/index.html /old/ 301!", "/old/", "old/index.html"),
        ("/a/* /first\n/a/b /second", "/a/b", "301 /first"),
        ("/a/b /first\n/a/* /second", "/a/b", "301 /first"),
        ("/a/* /new/:splat", "/a/b/c/", "301 /new/b/c/"),
        ("/a/* /new/:splat", "/a", "301 /new/"),
        ("/a/* /new/:splat", "/ab", None),
        ("/café/:year/:slug /:slug/:year.html", "/caf%C3%A9/2020/x/", "301 /x/2020.html"),
        ("/a/:id /new/", "/a/1/2", None),
        ("/café /new/", "/caf%C3%A9", "301 /new/"),
        ("/p id=:id /new/:id?x", "/p?id=7", "301 /new/7?x"),
        ("/p id=7 /new/", "/p?id=8", None),
        ("/p id=:id /new/", "/p", None),
        ("/* /index.html 200", "/any/route", "index.html"),
        ("/* /index.html 200", "/note", "note.html"),
        ("/note /new 200!", "/note", "new/index.html"),
        ("/a/* /:splat 200", "/a/..%2F..%2Fsecret", None),
        ("/api/* https://api.test/:splat 200", "/api/x", "302 https://api.test/x"),
        ("/* /missing.html 404", "/any", "404"),
        ("/old/* /missing.html 410!", "/old/", "410"),
        ("/old/ /new/ 302! Country=de", "/old/", "old/index.html"),
        ("https://example.com/old/ /new/ 301!", "/old/", "301 /new/"),
        ("https://other.test/* /new/ 301!", "/old/", "old/index.html"),
        ("https://example.com/* https://www.example.com/:splat 301!", "/old/", "old/index.html"),
    ],
)
def test_rules_apply_as_on_netlify(project, rules, path, expected):
    assert resolve_path(project, build_static_site(project, rules), path) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_comments_and_invalid_lines(project, encoding):
    text = "  /café\t/new/#top   301 # moved\r\n\r\n# comment\r\n/no-target\r\n/a /b 30l\r\n"
    static_site = build_static_site(project, text.encode(encoding))
    assert resolve_path(project, static_site, "/caf%C3%A9") == "301 /new/"
    assert static_site.rules.invalid_line_numbers == [4, 5]


@pytest.mark.parametrize("rules", ["/old/ /new/ 301!", "/docs/old/ /docs/new/ 301!"])
def test_paths_may_omit_the_base_path(project, rules):
    assert resolve_path(project, build_static_site(project, rules, "/docs/"), "/docs/old/") == "301 /docs/new/"


def test_error_page_is_not_listed(project):
    page_urls = set(build_static_site(project, "/a/* /missing.html 404\n/* /index.html 404").iter_page_urls())
    assert page_urls == {ORIGIN + path for path in ("/", "/old/", "/new/", "/note.html")}


def test_exported_file_makes_the_gate_pass_and_is_never_replaced(project):
    pages = dict.fromkeys(("ferns/index.html", "old/ferns/index.html", "old/café ferns.html"), build_article("Ferns"))
    project.write_site(pages | {"index.html": build_article("Home", "/docs/ferns/", "/docs/old/ferns/index.html")})
    arguments = ("--site-url", ORIGIN + "/docs/", "--fail-on", "duplicates", "--export", "netlify")
    assert project.audit(*arguments).returncode == 1
    rules = (project.output_directory / "_redirects").read_text() + "invalid\n"
    project.write_site({"_redirects": rules})
    result = project.audit(*arguments)
    assert (result.returncode, "1 invalid rule" in result.stderr) == (0, True)
    assert project.run("./public", "--out", "public", *arguments).returncode == 2
    assert (project.site_directory / "_redirects").read_text() == rules
