"""Converts a Python or TOML value to the text of an option. A value of another type is never passed to `str`."""

import os
import re
from numbers import Real
from typing import NamedTuple

_INLINE_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


class _ValueType(NamedTuple):
    description: str
    classes: tuple[type, ...] = ()  # accepted in addition to str


_STRING = _ValueType("a string")
_PATH = _ValueType("a string or a path", (os.PathLike,))
_NUMBER = _ValueType("a number", (Real,))
# By `OptionSpec.metavar`.
_VALUE_TYPES = {
    "": _ValueType("true or false", (bool, int)),
    "WHICH": _ValueType("a string", (bool,)),  # the option's parser rejects a boolean that is not among its choices
    "NAME": _ValueType("a string", (int,)),
    "LIST": _ValueType("a string or a list of strings"),
    "REGEX": _ValueType("a string, a compiled string pattern, or a list of those", (re.Pattern,)),
    **dict.fromkeys(("DIR", "FILE", "PATH"), _PATH),
    **dict.fromkeys(("N", "SECONDS", "PIXELS"), _NUMBER),
}


def format_value(value: object, metavar: str) -> str:
    """Return `value` as the text of an option with `metavar`. A TypeError names the expected type."""
    expected = _VALUE_TYPES.get(metavar, _STRING)
    text: object = value
    if isinstance(value, expected.classes) and (bool in expected.classes or not isinstance(value, bool)):
        if isinstance(value, re.Pattern):
            text = _format_pattern(value) if isinstance(value.pattern, str) else value.pattern
        else:
            text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    if not isinstance(text, str):
        raise TypeError(f"{expected.description}, not {type(text).__name__}")
    return text.strip()


def _format_pattern(pattern: re.Pattern[str]) -> str:
    """Return the source of `pattern`, with its flags inline."""
    source = re.sub(r"^(?:\(\?[aimsux]+\))+", "", pattern.pattern)
    if source.splitlines() != [source.strip()]:  # option text has one pattern per line, and is stripped
        raise TypeError("a pattern of one non-empty line, with no leading or trailing whitespace")
    flags = "".join(letter for letter, flag in _INLINE_FLAGS.items() if pattern.flags & flag)
    return f"(?{flags}){source}" if flags else source
