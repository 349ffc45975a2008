"""Build sites with realistic boilerplate, and apply a report's edits to them."""

import random
import re
from html import escape

from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import MockResponse, build_canonical_link, build_redirect, build_text_response

_WORDS = re.findall(
    r"\w+",
    "seed soil root leaf stem frost shade water prune graft mulch spade border hedge orchard lawn pond path gate "
    "grows needs likes spreads flowers ripens hardy tall early late damp dry the and with from which each in on by",
)
PLANT_NAMES = ["Quince", "Medlar", "Damson", "Sorrel", "Lovage", "Fennel", "Borage", "Tansy"]
NOINDEX_TAG = '<meta name="robots" content="noindex">'


def build_paragraphs(subject, paragraph_count=3):
    rng = random.Random(str(subject))
    return "".join(f"<p>{' '.join(rng.choices(_WORDS, k=35)).capitalize()}.</p>" for _ in range(paragraph_count))


def build_article(name, *links, title=None, h1=None, body=None, before_h1="", after_body="", head="", lang="en"):
    """Return an article page built of divs, so that no semantic element separates boilerplate from content."""
    menu = "".join(f'<a href="{escape(link)}">Read on</a>' for link in links)
    return (
        f'<!doctype html><html lang="{lang}"><head><title>{title or f"{name} | Greenhouse"}</title>{head}</head><body>'
        f"<div>Greenhouse, growing plants for northern gardens</div>{before_h1}<h1>{h1 or name}</h1>"
        f"{build_paragraphs(name) if body is None else body}{after_body}<div>{menu}</div>"
        "<div>Orders placed before noon leave the nursery on the same day, packed in straw.</div></body></html>"
    )


def build_breadcrumb(*labels):
    return f'<ul class="breadcrumbs">{"".join(f"<li>{step}</li>" for step in ("Home", *labels))}</ul>'


def build_sitemap(*paths):
    entries = "".join(f"<url><loc>{ORIGIN}{escape(path)}</loc></url>" for path in paths)
    return MockResponse(f"<urlset>{entries}</urlset>", content_type="text/xml")


def build_site(pages, *links, filler=build_article):
    """Return `pages`, ten pages built by `filler`, and a home page that links to `links` (default: all pages)."""
    filler_pages = {f"/advice/{word}": filler(f"Advice on {word}") for word in _WORDS[:10]}
    linked_paths = links or [path for path in pages if not path.endswith(".xml")]
    return {"/": build_article("Plants by post", *filler_pages, *linked_paths), **filler_pages, **pages}


def get_edits(report):
    edits = [(edit["url"], (fix["action"], edit["to"])) for fix in report["fixes"] for edit in fix["edits"]]
    assert len(edits) == len(dict(edits)), "a URL has two edits"
    return dict(edits)


def apply_edits(site, report):
    edited_site = dict(site)
    for path, (action, target) in get_edits(report).items():
        if action == "redirect":
            edited_site[path] = build_redirect(target)
        elif action == "status":
            edited_site[path] = build_text_response("", 404)
        elif action == "noindex":
            edited_site[path] = site[path].replace("</head>", NOINDEX_TAG + "</head>")
        elif action == "canonical":
            html_without_canonical = re.sub('<link rel="canonical"[^>]*>', "", site[path])
            edited_site[path] = html_without_canonical.replace("</head>", build_canonical_link(target) + "</head>")
        else:
            start, end = site[path].index("<title>"), site[path].index("</title>")
            edited_site[path] = f"{site[path][:start]}<title>{escape(target or f'By hand: {path}')}{site[path][end:]}"
    return edited_site


def assert_fixes_resolve_duplicates(site, indexable_paths=(), **options):
    """Crawl `site` and return its report, after asserting that the edits are consistent and remove every duplicate.

    No edit may make a path in `indexable_paths` non-indexable.
    """
    crawl = InProcessCrawl(site, **options)
    report = crawl.build_report()
    edits = get_edits(report)
    non_indexable_paths = {path for path, (action, _) in edits.items() if action != "retitle"}
    assert not non_indexable_paths.intersection(indexable_paths), {
        path: edits[path] for path in non_indexable_paths.intersection(indexable_paths)
    }
    assert non_indexable_paths.isdisjoint(
        target for action, target in edits.values() if action in ("redirect", "canonical")
    )
    proposed_titles = [target.lower() for action, target in edits.values() if action == "retitle" and target]
    existing_titles = {(record.page.title or "").lower() for record in crawl.store.pages.list_after(0, 10**6)}
    assert len(proposed_titles) == len(set(proposed_titles) - existing_titles)
    assert InProcessCrawl(apply_edits(site, report), **options).build_report().groups == []
    return report
