import pytest

from titlecrawl.core.html.non_pages import is_non_page


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<?xml version="1.0"?>\n<!-- generator -->\n<rss version="2.0"><channel>', True),
        ('\ufeff<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><feed xmlns="a">', True),
        ('[{"id": 1, "content": "<title>Post</title>"}]', True),
        ("google-site-verification: google0123456789abcdef.html\n", True),
        ('<html><head><meta charset="utf-8"></head><body>Verification: 0123456789abcdef</body></html>', True),
        ('<?xml version="1.0"?><html><title>XHTML</title>', False),
        ("<title>Order12345</title>", False),
        ("<feed-list>Posts</feed-list>", False),
        ("Welcome", False),
        ("", False),
    ],
)
def test_feeds_and_verification_files_are_not_pages(body, expected):
    assert is_non_page(body.encode()) == expected
