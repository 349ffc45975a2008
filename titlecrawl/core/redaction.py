"""Replaces the value of a credential with a placeholder, wherever a site or an error repeats it.

A placeholder depends on the credential's name and not on its value, so it reveals nothing, and is the same in every
run and worker. A URL is stored with the placeholder, and `restore` puts the value back when it is requested.
"""

import dataclasses
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any, cast
from urllib.parse import quote, unquote

from titlecrawl.core.credentials import Credential, list_cookie_credentials

MARKER = "REDACTED"
MAX_RENEWED_CREDENTIAL_COUNT = 200  # some sites renew a cookie in every response
MIN_PREFIX_CHARS = 16  # of a credential that a length limit has truncated
MAX_WORD_CHARS = 12  # a shorter run of only letters, or only digits, can occur inside an ordinary word or number

# As long and as opaque as a token, so that a URL with a CSRF token is still classified as state-changing.
_PLACEHOLDER_PATTERN = re.compile(rf"{MARKER}[0-9a-f]{{15}}\d")


class _Matcher:
    """Finds one credential, with any of its characters percent-encoded."""

    def __init__(self, credential: Credential, host: str) -> None:
        self.credential, self._host = credential, host
        self.text = unquote(credential.value, errors="surrogateescape")
        # Every match contains this, and a substring search is much faster than the pattern.
        self.substring = max(re.findall("[a-z0-9]*", self.text[:MIN_PREFIX_CHARS].lower()), key=len)
        encoded = quote(self.text, safe="", errors="surrogateescape")
        self._encodings = (credential.value, self.text, encoded, quote(encoded))
        self._prefix = MARKER + sha256(credential.name.encode()).hexdigest()[:15]

    def get_placeholder(self, match: str) -> str:
        """Return the placeholder for `match`. Its last digit identifies the encoding."""
        return f"{self._prefix}{(*self._encodings, match).index(match)}"

    def list_placeholders(self) -> dict[str, str]:
        """Return the text that each placeholder stands for. An unusual encoding maps to the standard one."""
        encodings = (*self._encodings, self._encodings[2])
        return {f"{self._prefix}{index}": text for index, text in enumerate(encodings)}

    def redact_truncated_value(self, text: str) -> str:
        """Replace the start of the credential where the rest of it was cut off, as in a long error message."""
        prefix = self.text[:MIN_PREFIX_CHARS]
        if prefix == self.text or prefix not in text:
            return text
        pattern = rf"{re.escape(prefix)}[\w.+/=|:-]*"
        return re.sub(pattern, lambda match: MARKER if self.text.startswith(match[0]) else match[0], text)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Group 1 is the credential. The site's origin is matched first, to keep it intact."""
        value = "".join(map(_build_character_pattern, self.text))
        if len(self.text) < MAX_WORD_CHARS and (self.text.isalpha() or self.text.isdigit()):
            value = rf"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{{2}})){value}(?![^\W_])"
        else:
            value = f"(?i:{value})"
        return re.compile(rf"https?://(?:[\w-]{{1,63}}\.){{0,9}}{re.escape(self._host)}(?::\d+)?/|({value})")


class Redactor:
    def __init__(self, credentials: Iterable[Credential] = (), host: str = "") -> None:
        """`host` is the site's host name, without `www.`."""
        self._host = host
        self._matchers = [_Matcher(credential, host) for credential in credentials]
        self._renewed_matchers: deque[_Matcher] = deque(maxlen=MAX_RENEWED_CREDENTIAL_COUNT)
        self._originals: dict[str, str] = {}  # by placeholder; only text that the site already knows
        for matcher in self._matchers:
            if matcher.credential.is_sent_to_site:
                self._originals |= matcher.list_placeholders()

    @property
    def has_credentials(self) -> bool:
        return bool(self._matchers)

    def add_renewed_cookie(self, set_cookie_header: str) -> None:
        """Also redact the new value that the site gives to one of the user's cookies."""
        names = {matcher.credential.name for matcher in self._matchers}
        credentials = list_cookie_credentials(set_cookie_header.partition(";")[0])
        if credentials and credentials[0].name in names:
            known = {matcher.credential for matcher in chain(self._matchers, self._renewed_matchers)}
            self._renewed_matchers.extend(_Matcher(item, self._host) for item in credentials if item not in known)

    def redact[T](self, value: T) -> T:
        """Return `value` with each credential replaced, in strings nested in containers and dataclasses too."""
        if not self._matchers:
            return value
        text = "\n".join(_iterate_strings(value))
        searched_text = (f"{text}\n{unquote(unquote(text))}" if "%" in text else text).lower()
        matchers = [item for item in chain(self._matchers, self._renewed_matchers) if item.substring in searched_text]
        for matcher in sorted(matchers, key=lambda item: -len(item.text)):  # one value can contain another
            value = self._replace_matches(value, matcher)
        return value

    def redact_site_content[T](self, value: T) -> T:
        """Redact `value`, after disabling any placeholder in it: a link must not make `restore` insert a credential."""
        if self._matchers and any(MARKER in text for text in _iterate_strings(value)):
            value = _map_strings(value, disable_placeholders)
        return self.redact(value)

    def restore(self, url: str) -> str:
        """Return `url` as the site wrote it."""
        if MARKER not in url:
            return url
        return _PLACEHOLDER_PATTERN.sub(lambda match: self._originals.get(match[0], match[0]), url)

    def _replace_matches[T](self, value: T, matcher: _Matcher) -> T:
        def replace_match(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0]
            placeholder = matcher.get_placeholder(match[1])
            self._originals[placeholder] = match[1]
            return placeholder

        return _map_strings(
            value, lambda text: matcher.redact_truncated_value(matcher.pattern.sub(replace_match, text))
        )


def disable_placeholders(text: str) -> str:
    """Return `text` with each placeholder reduced to the bare MARKER."""
    return _PLACEHOLDER_PATTERN.sub(MARKER, text)


def _build_character_pattern(character: str) -> str:
    """Match `character` percent-encoded once or twice, literally, or escaped as in JSON or a query."""
    encoded = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="surrogateescape"))
    literal = "[ +]" if character == " " else re.escape(character)
    backslash = "" if character.isalnum() else r"\\?"
    return f"(?:(?i:{encoded})|{backslash}{literal})"


def _iterate_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            if isinstance(item, str):  # most items are links, which need no nested generator
                yield item
            elif not isinstance(item, int | None):
                yield from _iterate_strings(item)
    elif isinstance(value, dict):
        yield from _iterate_strings(list(value.items()))
    elif dataclasses.is_dataclass(value):
        yield from _iterate_strings(list(_get_fields(value).values()))


def _map_strings[T](value: T, convert: Callable[[str], str]) -> T:
    """Return a copy of `value` in which `convert` is applied to each string, except enum members."""
    result: object = value
    if isinstance(value, str) and not isinstance(value, Enum):
        result = convert(value)
    elif isinstance(value, list | tuple):
        result = getattr(value, "_make", type(value))([_map_strings(item, convert) for item in value])
    elif isinstance(value, dict):
        result = dict(_map_strings(list(value.items()), convert))
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        result = dataclasses.replace(
            value, **{name: _map_strings(item, convert) for name, item in _get_fields(value).items()}
        )
    return cast(T, result)


def _get_fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance) if field.init}
