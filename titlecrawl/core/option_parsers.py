"""Parses the text of each type of option. The message of a ValueError describes the expected value."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path

from titlecrawl.core import urls
from titlecrawl.core.urls.default_documents import strip_index_file

_UNENCODED_PASSWORD_PATTERN = re.compile(r"(?:\w+://|(?!\w+://))(?!localhost)[^./:@\[]+:[^/?#@]*[/?#].*@")
MAX_INTEGER = 10**12
TRUE_VALUES, FALSE_VALUES = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def parse_url(text: str) -> str:
    if _UNENCODED_PASSWORD_PATTERN.match(text):
        raise ValueError("a URL whose password is percent-encoded; or use TITLECRAWL_AUTH")
    if url := urls.resolve_url(urls.add_default_scheme(text), keep_hash_routes=True):
        return url
    raise ValueError("an http or https URL, such as example.com")


def parse_boolean(text: str) -> bool:
    if text.lower() in TRUE_VALUES + FALSE_VALUES:
        return text.lower() in TRUE_VALUES
    raise ValueError("true or false")


def make_integer_parser(minimum: int, maximum: int = MAX_INTEGER) -> Callable[[str], int]:
    def parse_value(text: str) -> int:
        if re.fullmatch(r"[0-9]{1,13}", text) and minimum <= int(text) <= maximum:
            return int(text)
        raise ValueError(f"a whole number from {minimum}" + (f" to {maximum}" if maximum < MAX_INTEGER else " up"))

    return parse_value


def parse_positive_number(text: str) -> float:
    if re.fullmatch(r"[0-9]*\.?[0-9]+", text) and 0 < float(text) < math.inf:
        return float(text)
    raise ValueError("a number above 0, such as 5 or 0.5")


def make_choice_parser(*names: str) -> Callable[[str], str]:
    def parse_value(text: str) -> str:
        if text.lower() in names:
            return text.lower()
        raise ValueError(" or ".join(names))

    return parse_value


def parse_patterns(text: str) -> str:
    """Combine the lines of `text` into one regular expression that matches if any line does."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    # Flags such as (?i) are allowed only at the very start, so each line's go into its own group.
    groups = (re.sub(r"^(?:\(\?([aimsx]+)\))?", r"(?\1:", line, count=1) + ")" for line in lines)
    combined_regex = "|".join(groups) if len(lines) > 1 else text
    try:
        for pattern in (*lines, combined_regex):
            re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(f"a regular expression ({error})") from None
    return combined_regex


def make_list_parser(*allowed: str) -> Callable[[str], list[str]]:
    """Return a parser for a comma-separated list of the `allowed` items, or of any items if `allowed` is empty."""

    def parse_value(text: str) -> list[str]:
        items = list(dict.fromkeys(re.findall(r"[^\s,]+", text.lower())))
        if allowed and not {*allowed, "none"}.issuperset(items):
            raise ValueError(f"a list of {', '.join(allowed)}")
        return [word for word in items if word != "none"]

    return parse_value


def parse_base_url(text: str) -> str:
    url = strip_index_file(urls.strip_fragment(parse_url(text)).partition("?")[0])
    return url if url.endswith("/") else url + "/"


def parse_boolean_or_auto(text: str) -> str:
    if text.lower() in TRUE_VALUES + FALSE_VALUES:
        return str(parse_boolean(text)).lower()
    return make_choice_parser("auto", "true", "false")(text)


def parse_parameter_names(text: str) -> list[str]:
    return sorted(set(re.findall(r"[^\s,;?&=]+", text)))


def parse_path(text: str) -> str:
    if "\0" in text:
        raise ValueError("a path")
    return str(Path(expand_home(text)).absolute())


def expand_home(text: str) -> str:
    return os.path.expanduser(text)  # noqa: PTH111 (Path.expanduser raises for ~nobody)


def parse_printable_ascii(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    raise ValueError("printable ASCII text")


def parse_job_name(text: str) -> str:
    if re.fullmatch(r"\w[\w.:-]{0,99}", text):
        return text
    raise ValueError("a name of letters, digits, dots and dashes")


def parse_redis_url(text: str) -> str:
    if text.startswith(("redis://", "rediss://", "unix://")):
        return text
    raise ValueError("a redis:// or rediss:// URL")


def parse_seconds(text: str) -> float:
    return 0.0 if re.fullmatch(r"0*\.?0+", text) else parse_positive_number(text)
