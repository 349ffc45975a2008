"""Exports a site's URL rules to search.js, which uses them to find a page by any variant of its URL."""

from typing import Any

from titlecrawl.core.canonical import DEFAULT_DOCUMENT_RULE
from titlecrawl.core.site import Site
from titlecrawl.core.urls.default_documents import INDEX_STEM
from titlecrawl.core.words.file_names import DEFAULT_DOCUMENT_EXTENSIONS, DEFAULT_DOCUMENT_STEMS
from titlecrawl.core.words.parameters import TRACKING_PARAMETERS


def build_url_rules(site: Site) -> dict[str, Any]:
    """Return the rules of `site` as JSON values, except those that the crawl has disproved."""
    canonicalizer, origin_mapping = site.canonicalizer, site.rewrites.origin_mapping
    parameter_names = {name.lower() for name in (*TRACKING_PARAMETERS, *(site.config.options.ignore_params or ()))}
    if DEFAULT_DOCUMENT_RULE in canonicalizer.dropped_rules:
        suffix_regex = ""
    elif site.mode.has_optional_html_extension:
        suffix_regex = rf"/{INDEX_STEM}(\.html)?|\.html"
    else:
        suffix_regex = rf"/({'|'.join(DEFAULT_DOCUMENT_STEMS)})\.({'|'.join(DEFAULT_DOCUMENT_EXTENSIONS)})"
    return {
        "ignoredParameters": sorted(parameter_names - canonicalizer.dropped_rules),
        "defaultDocumentRegex": f"({suffix_regex})$",
        "originMapping": origin_mapping and [origin_mapping.production_url, origin_mapping.local_url],
    }
