"""Classifies query parameters by their names. Evidence from the site outranks this classification."""

import re
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote

from titlecrawl.core.words.parameters import LAYOUT_PARAMETERS, LAYOUT_VALUE_REGEX, NAME_REGEX_BY_ROLE

type Parameter = tuple[str, str]  # the name and the value

MAX_NAME_LENGTH_CHARS = 100  # the rest of a longer name is not examined


class ParameterRole(Enum):
    PAGE_NUMBER = auto()  # ?page=2
    OFFSET = auto()  # ?start=20
    CURSOR = auto()  # ?after=Y3Vy
    TOKEN = auto()  # ?nonce=1a2b, which authorizes a state change
    SEARCH = auto()  # ?q=oak
    LANGUAGE = auto()  # ?lang=de
    ITEM = auto()  # ?id=7 selects the page's subject
    DISPLAY = auto()  # ?sort=price changes how the same items are presented
    FILTER = auto()  # ?color=red selects a subset of the items
    COMMAND = auto()  # ?action=history
    ROUTE = auto()  # ?section=news, on a site with one script for all its pages
    UNKNOWN = auto()


PAGINATION_ROLES = (ParameterRole.PAGE_NUMBER, ParameterRole.OFFSET, ParameterRole.CURSOR)

_NAME_PATTERN_BY_ROLE = {ParameterRole[role]: re.compile(regex) for role, regex in NAME_REGEX_BY_ROLE.items()}
_LAYOUT_VALUE_PATTERN = re.compile(LAYOUT_VALUE_REGEX)


def classify_parameter(name: str, value: str) -> ParameterRole:
    if name in LAYOUT_PARAMETERS and _LAYOUT_VALUE_PATTERN.fullmatch(value):
        return ParameterRole.DISPLAY
    role = _classify_parameter_name(name[:MAX_NAME_LENGTH_CHARS])
    if role is ParameterRole.PAGE_NUMBER and not value.isdigit():  # ?page=about
        return ParameterRole.ROUTE
    return role


def is_page_selector(name: str, value: str) -> bool:
    """Return whether the parameter selects another page, as opposed to a variant of the same page."""
    return classify_parameter(name, value) in (
        ParameterRole.ITEM,
        ParameterRole.ROUTE,
        ParameterRole.COMMAND,
        ParameterRole.SEARCH,
        ParameterRole.LANGUAGE,
    )


@lru_cache(maxsize=1000)
def _classify_parameter_name(name: str) -> ParameterRole:
    name = unquote(name).lower().lstrip("@:$")  # some frameworks prefix their own parameters
    return next(
        (role for role, pattern in _NAME_PATTERN_BY_ROLE.items() if pattern.fullmatch(name)), ParameterRole.UNKNOWN
    )
