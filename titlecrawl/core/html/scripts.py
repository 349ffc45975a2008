"""Estimates, by static analysis, whether a page's scripts may change its title or content."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from xxhash import xxh32_intdigest

from titlecrawl.core.html.nodes import get_attribute

MAX_SELECTOR_PREFIX_CHARS = 100

# Scripts can be most of a page. A pattern that starts with a literal is many times faster to search for.
_search_title_assignment = re.compile(r"""document(?:\.title|\[["']title["']\])\s*\+?=(?!=)""").search
_iter_title_accesses = re.compile(r"""title["'`]\s*\)\s*[.\[]""").finditer
_search_selector_prefix = re.compile(r"""[(,]\s*["'`](?:head[ >]+)?\Z""").search
_search_import = re.compile(r"""import(?<!\wimport)\s*(?:\(|["']|[\w{*][^;\n]{0,200}?from\s*["'])""").search
_search_url_access = re.compile(r"location\.(?:pathname|search|href\.(?:split|match))").search
_search_content_write = re.compile(
    r"\.(?:(?:innerHTML|innerText|textContent)\s*\+?=(?!=)|(?:write|html|text)\([^)])"
).search


class PageScripts(NamedTuple):
    has_executable_script: bool
    files: list[str]
    can_set_title: bool  # based on inline scripts only
    can_fill_content: bool  # based on inline scripts only
    structured_data: str  # JSON-LD

    @property
    def files_hash(self) -> int:
        """A hash of the script file names. It ignores their directories, since relative paths vary with depth."""
        names = [file.partition("?")[0].rpartition("/")[2] for file in self.files]
        return xxh32_intdigest(" ".join(names).encode(errors="replace")) if names else 0


def extract_scripts(nodes: list[LexborNode]) -> PageScripts:
    scripts = [(script, get_attribute(script, "type").strip().lower()) for script in nodes]
    executable_scripts = [script for script, script_type in scripts if _is_executable_type(script_type)]
    structured_data = "".join(script.text() for script, script_type in scripts if script_type == "application/ld+json")
    files = [source for script in executable_scripts if (source := get_attribute(script, "src"))]
    sources = [script.text() for script in executable_scripts]
    may_fill_content = any(_search_url_access(source) and _search_content_write(source) for source in sources)
    return PageScripts(
        bool(executable_scripts), files, any(map(can_set_title, sources)), may_fill_content, structured_data
    )


def can_set_title(source: str) -> bool:
    """Return whether the script `source` writes to the title, or loads code that might."""
    if _search_title_assignment(source) or _search_import(source) or "webpackChunk" in source:
        return True
    return any(
        _search_selector_prefix(source, match.start() - MAX_SELECTOR_PREFIX_CHARS, match.start())
        for match in _iter_title_accesses(source)
    )


def _is_executable_type(script_type: str) -> bool:
    return script_type in ("", "module") or script_type.endswith(("javascript", "ecmascript"))
