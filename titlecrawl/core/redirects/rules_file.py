"""Parses a `_redirects` file, and matches URLs against it as Netlify does."""

import re
from collections import defaultdict
from heapq import merge
from http import HTTPStatus
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote

from titlecrawl.core import urls

RULES_FILE_NAME = "_redirects"
WILDCARD_PATTERN = re.compile(r"(\*|(?<=/):[^/]+)")

_RULE_PATTERN = re.compile(
    r"(?P<source>(?:/|https?://)\S*)(?P<parameters>(?: [^\s/=]+(?:=\S*)?)*) (?P<target>(?:/|https?://)\S*)"
    r"(?: (?P<status>[2-5]\d\d)(?P<force>!)?)?(?P<conditions>(?: \w+=\S+)*)"
)
_PLACEHOLDER_PATTERN = re.compile(r":(\w+)")


class RuleMatch(NamedTuple):
    target: str  # an absolute URL
    status: int
    is_forced: bool  # whether the rule also applies to a URL that has a file

    @property
    def is_redirect(self) -> bool:
        return HTTPStatus.MULTIPLE_CHOICES <= self.status < HTTPStatus.BAD_REQUEST


class _Rule(NamedTuple):
    line_number: int
    source: str
    parameters: dict[str, str]  # a value is a literal or a :placeholder
    target: str
    status: int
    is_forced: bool


class _PathPattern(NamedTuple):
    regex: re.Pattern[str]
    names: list[str]  # the placeholder of each group


class RedirectRules:
    """The rules that apply to every visitor of `site_url`. Those with a condition such as Country are ignored."""

    def __init__(self, text: str, site_url: str) -> None:
        self._origin = urls.get_origin(site_url)
        rules, self.invalid_line_numbers = _parse_rules(text)
        rules = [rule for rule in map(self._strip_origin, rules) if rule.source.startswith("/")]
        self._rules = _add_base_path(rules, urls.strip_origin(site_url))
        self._literal_rules: dict[str, list[_Rule]] = defaultdict(list)
        self._wildcard_rules: list[_Rule] = []
        self._path_patterns: dict[str, _PathPattern] = {}
        for rule in self._rules:
            if WILDCARD_PATTERN.search(rule.source):
                self._wildcard_rules.append(rule)
                self._path_patterns[rule.source] = _compile_path(rule.source)
            else:
                self._literal_rules[_get_path_key(rule.source)].append(rule)

    def __bool__(self) -> bool:
        return bool(self._rules)

    def list_error_page_urls(self) -> list[str]:
        """Return the targets of the rules that have an error status."""
        targets = (rule.target for rule in self._rules if rule.status >= HTTPStatus.BAD_REQUEST)
        return [url for target in targets if (url := urls.resolve_url(target, self._origin))]

    def match_url(self, url: str) -> RuleMatch | None:
        """Return the result of the first rule that matches `url`, which must be on the site's origin."""
        path, query = urls.get_path_and_query(url)
        parameters = dict(parse_qsl(query, keep_blank_values=True))
        for rule in merge(self._literal_rules.get(_get_path_key(path), ()), self._wildcard_rules):
            values = self._match_rule(rule, path, parameters)
            if values is None or not (target := urls.resolve_url(_fill_placeholders(rule.target, values), url)):
                continue
            match = RuleMatch(
                target if "?" in target or not query else f"{target}?{query}", rule.status, rule.is_forced
            )
            if not (match.is_redirect and _is_origin_variant(url, match.target)):  # the site URL decides the origin
                return match
        return None

    def _match_rule(self, rule: _Rule, path: str, parameters: dict[str, str]) -> dict[str, str] | None:
        """Return the value of each placeholder, or None if `rule` does not match."""
        values = {}
        if pattern := self._path_patterns.get(rule.source):
            if not (match := pattern.regex.fullmatch(path)):
                return None
            values = dict(zip(pattern.names, match.groups(""), strict=True))
        for name, expected in rule.parameters.items():
            if name not in parameters or not (expected.startswith(":") or expected in ("", parameters[name])):
                return None
            if expected.startswith(":"):
                values[expected[1:]] = quote(parameters[name])
        return values

    def _strip_origin(self, rule: _Rule) -> _Rule:
        is_on_origin = rule.source.lower().startswith(self._origin + "/")
        return rule._replace(source=rule.source[len(self._origin) :]) if is_on_origin else rule


def _parse_rules(text: str) -> tuple[list[_Rule], list[int]]:
    """Return the unconditional rules in `text`, and the numbers of the invalid lines, which a host ignores."""
    rules, invalid_line_numbers = [], []
    for line_number, line in enumerate(text.splitlines(), 1):
        tokens = list(takewhile(lambda token: not token.startswith("#"), line.split()))
        if match := _RULE_PATTERN.fullmatch(" ".join(tokens)):
            if not match["conditions"]:
                parameters = dict(parse_qsl("&".join(match["parameters"].split()), keep_blank_values=True))
                status = int(match["status"] or HTTPStatus.MOVED_PERMANENTLY)
                rules.append(
                    _Rule(line_number, match["source"], parameters, match["target"], status, bool(match["force"]))
                )
        elif tokens:
            invalid_line_numbers.append(line_number)
    return rules, invalid_line_numbers


def _add_base_path(rules: list[_Rule], base_path: str) -> list[_Rule]:
    """Prefix the paths in `rules` with `base_path`, unless one of them has it: then they are all full paths."""
    if any((path + "/").startswith(base_path) for rule in rules for path in (rule.source, rule.target)):
        return rules
    return [
        rule._replace(
            source=base_path + rule.source[1:],
            target=base_path + rule.target[1:] if rule.target.startswith("/") else rule.target,
        )
        for rule in rules
    ]


def _get_path_key(path: str) -> str:
    return unquote(path, errors="surrogateescape").removesuffix("/")


def _compile_path(source: str) -> _PathPattern:
    """Compile a source with wildcards. `/a/*` also matches `/a`, and a trailing slash is optional."""
    has_final_splat = source.endswith("/*")
    parts = WILDCARD_PATTERN.split(source.removesuffix("/*" if has_final_splat else "/"))
    regex, names = "", []
    for index, part in enumerate(parts):
        if index % 2:
            regex += "(.*)" if part == "*" else "([^/]+)"
            names.append("splat" if part == "*" else part[1:])
        else:
            regex += "".join(map(_build_character_pattern, unquote(part)))
    if has_final_splat:
        return _PathPattern(re.compile(regex + "(?:/(.*))?"), [*names, "splat"])
    return _PathPattern(re.compile(regex + "/?"), names)


def _build_character_pattern(character: str) -> str:
    encoded = quote(character)
    return re.escape(character) if encoded == character else f"(?:{re.escape(character)}|(?i:{encoded}))"


def _fill_placeholders(target: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER_PATTERN.sub(lambda match: values.get(match[1], match[0]), target)


def _is_origin_variant(url: str, target: str) -> bool:
    is_same_site = urls.get_site_key(url) == urls.get_site_key(target)
    return is_same_site and url != target and urls.strip_origin(url) == urls.strip_origin(target)
