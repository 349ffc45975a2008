"""Builds URLs that a site cannot have, to find out what it returns for a missing page."""

import random
from string import ascii_lowercase

from titlecrawl.core import urls
from titlecrawl.core.urls.segments import is_id, strip_extension

NONEXISTENT_ID = "987654321"


def generate_nonexistent_name() -> str:
    return "titlecrawl-no-such-page-" + "".join(random.choices(ascii_lowercase, k=4))


def build_nonexistent_sibling(url: str, parameter_name: str | None = None) -> str:
    """Return a URL that reaches the same route as `url`, but names a resource that does not exist.

    The value of `parameter_name` is replaced, which defaults to the last parameter that has a value. Without such a
    parameter, the last path segment and any IDs before it are replaced, and the query is dropped.
    """
    parameters = urls.get_query_parameters(url)
    if target_name := parameter_name or next((name for name, value in reversed(parameters) if value), None):
        pairs = (f"{name}={_replace_value(value) if name == target_name else value}" for name, value in parameters)
        return f"{url.partition('?')[0]}?{'&'.join(pairs)}"
    path = urls.get_path(url)
    *directories, name = path.rstrip("/").removeprefix("/").split("/")
    segments = [_replace_value(segment) if is_id(segment) else segment for segment in directories]
    stem = strip_extension(name)
    suffix = name.removeprefix(stem) + ("/" if name and path.endswith("/") else "")
    return "/".join([urls.get_origin(url), *segments, _replace_value(stem)]) + suffix


def _replace_value(value: str) -> str:
    return NONEXISTENT_ID if value.isdigit() else generate_nonexistent_name()
