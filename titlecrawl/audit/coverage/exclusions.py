"""Suggests an `exclude` pattern for the URLs of a crawl trap."""

import re
from collections.abc import Iterator
from os.path import commonprefix

from titlecrawl.core import urls
from titlecrawl.core.urls.patterns import build_path_regex

MAX_PARAMETER_NAME_COUNT = 12
MAX_PATH_TEMPLATE_COUNT = 3
INITIAL_PATH_DEPTH = 3  # a shallower pattern could exclude pages that the crawl has not seen


def suggest_exclude_pattern(trap_urls: list[str], content_urls: list[str]) -> str | None:
    """Return the widest pattern that matches all `trap_urls` and none of `content_urls`, if there is one."""
    for pattern in _generate_candidate_patterns(trap_urls):
        matches = re.compile(pattern := pattern.replace("'", ".")).search
        if all(map(matches, trap_urls)) and not any(map(matches, content_urls)):
            return pattern
    return None


def _generate_candidate_patterns(trap_urls: list[str]) -> Iterator[str]:
    paths = list(map(urls.get_path, trap_urls))
    common_prefix = commonprefix(paths)
    parameters = list(map(urls.get_query_parameters, trap_urls))
    if all(parameters):
        path_regex = re.escape(common_prefix) + (r"\?" if len(set(paths)) == 1 else r"[^?]*\?")
        names = sorted({name for pairs in parameters for name, _ in pairs})
        if len(names) <= MAX_PARAMETER_NAME_COUNT:
            yield path_regex + f"(.*&)?({'|'.join(map(re.escape, names))})="
        yield from (path_regex + f"([^&]*&){{{count}}}" for count in range(min(map(len, parameters))))
    path_regexes = {build_path_regex(path) for path in paths}
    if len(path_regexes) <= MAX_PATH_TEMPLATE_COUNT:
        yield "|".join(f"{regex}$" for regex in sorted(path_regexes))
    directory = common_prefix[: common_prefix.find("/", 1) + 1] or "/"
    min_depth = min(path.count("/") for path in paths) - directory.count("/")
    for depth in range(min(min_depth, INITIAL_PATH_DEPTH), min_depth + 1):
        yield f"://[^/]+{re.escape(directory)}([^/]*/){{{depth}}}"
