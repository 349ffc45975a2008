"""Hypothesis strategies for URLs with unusual syntax."""

from hypothesis import strategies as st

URL_TOKENS = [
    *"/?&=#%;.@:[] \\aB1é",
    "..",
    "%2e",
    "%2F",
    "%41",
    "%4",
    "www.",
    "index.html",
    "utm_id=1",
    ";jsessionid=1",
]
URL_SUFFIXES = st.lists(st.sampled_from(URL_TOKENS), max_size=12).map("".join)
URLS = st.builds(
    "{}{}".format, st.sampled_from(["http://example.com", "HTTPS://www.example.com/", "http://"]), URL_SUFFIXES
)
