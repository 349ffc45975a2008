"""Page builders for the frontier's tests, and the response orders that they run under."""

import random

import pytest

from tests.support.server import MockResponse, build_page

NOINDEX_TAG = '<meta name="robots" content="noindex,follow">'
NOFOLLOW_TAG = '<meta name="robots" content="noindex,nofollow">'

_WORDS = ("oak", "joint", "grain", "shelf", "holds", "keeps", "warm", "plain", "under", "beside", "winter", "garden")

# A crawl's result must not depend on the order of responses, or on interruptions.
parametrize_crawl_modes = pytest.mark.parametrize(
    "crawl_options",
    [{}, {"in_flight": 16, "seed": 1}, {"in_flight": 4, "seed": 2, "resume_every": 7}],
    ids=["in order", "in any order", "resumed"],
)


def build_paragraphs(subject, paragraph_count=3):
    rng = random.Random(subject)
    return "".join(f"<p>{' '.join(rng.choices(_WORDS, k=30))}</p>" for _ in range(paragraph_count))


def build_article(name, *links, head="", extra_body=""):
    """Return a page whose title, heading and text are derived from `name`."""
    return build_page(name, *links, head=head, body=f"<h1>{name}</h1>{build_paragraphs(name)}{extra_body}")


def build_noindex_article(name, *links):
    return build_article(name, *links, head=NOINDEX_TAG)


def build_sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return MockResponse(f"<{root}>{entries}</{root}>", content_type="application/xml")


def build_sitemap_index(*urls):
    return build_sitemap(*urls, root="sitemapindex", entry="sitemap")


def get_external_requests(crawl):
    """Return the requests to any host other than the site's own and its www variant."""
    return [request for request in crawl.requests if not request.startswith(("/", "http://www.shop.test/"))]
