"""Extracts the language, region or version from a URL."""

import re

from titlecrawl.core import urls
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.words.locales import (
    AMBIGUOUS_LANGUAGE_CODES,
    CURRENT_VERSION_NAMES,
    DEVELOPMENT_VERSION_NAMES,
    LANGUAGE_CODES,
    PRERELEASE_SUFFIXES,
    REGION_NAMES,
)

MAX_INSPECTED_SEGMENT_COUNT = 3  # leading path segments in which a locale is recognised

_LOCALE_PATTERN = re.compile(r"([a-z]+)(?:[-_](?:[a-z]{2}|han[st]|419))?")
_NUMBERED_VERSION_PATTERN = re.compile(
    r"(v\d+(?:\.[\dx]+)*|(?:[a-z]+-v?)?\d+(?:\.[\dx]+)+)([-_+]?[a-z]++[.\d]*+(?:-[a-z]++)?)?", re.IGNORECASE
)
_PRERELEASE_PATTERN = re.compile(rf"[-_.+]?(?:{'|'.join(PRERELEASE_SUFFIXES)}|[abm]\d)", re.IGNORECASE)


def get_locale(url: str) -> str | None:
    """Return a locale such as "de" or "en-gb" from a parameter, a leading segment, the file name or the subdomain."""
    for name, value in urls.get_query_parameters(url):
        if classify_parameter(name, value) is ParameterRole.LANGUAGE:
            return value.lower().replace("_", "-")
    segments = urls.get_path(url).strip("/").split("/")
    suffixes = segments[-1].split(".")[1:]  # index.de.html
    subdomains = urls.get_hostname(url).split(".")[:-2]
    for component in (*segments[:MAX_INSPECTED_SEGMENT_COUNT], *suffixes, *subdomains):
        locale = _LOCALE_PATTERN.fullmatch(component.lower())
        if locale and (locale[1] in LANGUAGE_CODES or locale[1] in REGION_NAMES):
            return locale[0].replace("_", "-")
    return None


def get_language(locale: str | None) -> str:
    """Return the "en" of "en-GB", or "" if `locale` is None."""
    return (locale or "").lower().replace("_", "-").partition("-")[0]


def is_language_locale(locale: str) -> bool:
    """Return False for a `locale` that names a region, or may, such as "uk"."""
    return get_language(locale) in LANGUAGE_CODES and get_language(locale) not in AMBIGUOUS_LANGUAGE_CODES


def get_version(url: str) -> str | None:
    return next(filter(_is_version, urls.get_path_segments(url)), None)


def rank_version(version: str | None) -> tuple[int, ...]:
    """Return a sort key, highest first: no version, a current one, releases, prereleases, development branches."""
    if version is None:
        return (4,)
    if version in CURRENT_VERSION_NAMES:
        return (3, -CURRENT_VERSION_NAMES.index(version))
    if match := _NUMBERED_VERSION_PATTERN.fullmatch(version):
        stability = 1 if _PRERELEASE_PATTERN.match(match[2] or "") else 2
        return (stability, *(int(number[:9]) for number in re.findall(r"\d+", version)))
    return (0,)


def _is_version(segment: str) -> bool:
    if segment in CURRENT_VERSION_NAMES or segment in DEVELOPMENT_VERSION_NAMES:
        return True
    return _NUMBERED_VERSION_PATTERN.fullmatch(segment) is not None
