"""Finds the glob patterns that match all URLs of a fix."""

import re
from collections.abc import Iterable
from os.path import commonprefix

from titlecrawl.core import urls

_URL_TOKEN_PATTERN = re.compile(r"[/?&=.]|\d+|[^/?&=.\d]+")


def find_common_patterns(page_urls: Iterable[str]) -> list[str]:
    """Return patterns that match all `page_urls`, the simplest first. `*` matches any characters."""
    prefix = suffix = None
    is_single_url, min_token_count = True, 0
    for url in page_urls:
        path = urls.strip_origin(url)
        tokens = _URL_TOKEN_PATTERN.findall(path)
        if prefix is None or suffix is None:
            prefix, suffix, min_token_count, first_path = tokens, tokens[::-1], len(tokens), path
            continue
        is_single_url, min_token_count = False, min(min_token_count, len(tokens))
        prefix = prefix[: len(commonprefix([prefix, tokens]))]
        suffix = _find_common_suffix(suffix, tokens[::-1])
    if prefix is None or suffix is None:
        return []
    if is_single_url:
        return [first_path]
    head = "".join(prefix[: max(index for index, token in enumerate(prefix) if token in "/?&=") + 1])
    tail = "".join(reversed(suffix[: min_token_count - len(_URL_TOKEN_PATTERN.findall(head))]))
    whole_segments = re.search(r"[/?&.].*", tail)
    tails = dict.fromkeys([whole_segments[0] if whole_segments else "", tail])
    patterns = (re.sub(r"\*+", "*", f"{head}*{tail}") for tail in tails)
    return [pattern for pattern in patterns if pattern != "/*"]


def _find_common_suffix(suffix: list[str], tokens: list[str]) -> list[str]:
    """Return the tokens that two reversed lists start with. `*` replaces numbers and parameter values that differ."""
    common = []
    for index, (one, other) in enumerate(zip(suffix, tokens, strict=False)):
        is_parameter_value = suffix[index + 1 : index + 2] == tokens[index + 1 : index + 2] == ["="]
        if one != other and not is_parameter_value and not (one.strip("*0123456789") == "" and other.isdigit()):
            break
        common.append(one if one == other else "*")
    return common
