"""Stores `ProbeResults` as one JSON object, in crawl.db or in a Redis job.

The keys are those of format 2. Unknown keys are ignored, and a missing key leaves its field empty.
"""

from typing import Any

from titlecrawl.core.probe_results import NonexistentPage, PageSignature, ProbeResults, UnlinkedPage, VaryingPage
from titlecrawl.store.database import Database

_METADATA_KEY = "evidence"


def save_probe_results(db: Database, results: ProbeResults) -> None:
    db.set_metadata(_METADATA_KEY, encode_probe_results(results))


def load_probe_results(db: Database) -> ProbeResults:
    return decode_probe_results(db.get_metadata(_METADATA_KEY, {}))


def has_probe_results(db: Database) -> bool:
    """Return whether the probes have run, which they do only at the end of a crawl."""
    return bool(db.get_metadata(_METADATA_KEY))


def encode_probe_results(results: ProbeResults) -> dict[str, Any]:
    return {
        "walls": list(map(list, results.interstitials)),
        "varying_pages": list(map(list, results.varying_pages)),
        "nonexistent_pages": list(map(list, results.nonexistent_pages)),
        "volatile_hashes": results.volatile_hashes,
        "script_titles": results.script_titles,
        "title_scripts": results.title_scripts,
        "content_scripts": results.content_scripts,
        "no_browser": results.browser_unavailable_reason,
        "twin_answers": results.duplicate_host,
        "unlinked": {url: page._asdict() for url, page in results.unlinked_pages.items()},
    }


def decode_probe_results(data: dict[str, Any]) -> ProbeResults:
    return ProbeResults(
        interstitials=list(map(PageSignature._make, data.get("walls", []))),
        varying_pages=list(map(VaryingPage._make, data.get("varying_pages", []))),
        nonexistent_pages=list(map(NonexistentPage._make, data.get("nonexistent_pages", []))),
        volatile_hashes=data.get("volatile_hashes", {}),
        script_titles=data.get("script_titles", {}),
        title_scripts=data.get("title_scripts", []),
        content_scripts=data.get("content_scripts", []),
        browser_unavailable_reason=data.get("no_browser"),
        duplicate_host=data.get("twin_answers"),
        unlinked_pages={url: UnlinkedPage(**fields) for url, fields in data.get("unlinked", {}).items()},
    )
