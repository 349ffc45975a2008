"""Compares the regular expressions of `include` and `exclude` as sets of alternatives."""

import re

# An escape, a character class or a character.
_TOKEN_PATTERN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_GLOBAL_FLAGS_PATTERN = re.compile(r"\(\?([aimsx]+)\)")
_NON_CAPTURING_GROUP_PATTERN = re.compile(r"\(\?([aimsx]*):(.*)\)", re.DOTALL)


def split_alternatives(pattern: str, flags: frozenset[str] = frozenset()) -> set[tuple[frozenset[str], str]]:
    """Return the flags and text of each top-level alternative of `pattern`.

    A non-capturing group around a whole alternative is unwrapped, so `a|b` equals the repeated option `(?:b)|(?:a)`.
    """
    if match := _GLOBAL_FLAGS_PATTERN.match(pattern):
        pattern, flags = pattern[match.end() :], flags | set(match[1])
    branches: list[list[str]] = [[]]  # the top-level terms of each alternative; a group is one term
    depth = 0
    for token in _TOKEN_PATTERN.findall(pattern):
        if depth:
            branches[-1][-1] += token
        elif token == "|":
            branches.append([])
        else:
            branches[-1].append(token)
        depth += (token == "(") - (token == ")")
    alternatives = set()
    for terms in branches:
        if len(terms) == 1 and (group := _NON_CAPTURING_GROUP_PATTERN.fullmatch(terms[0])):
            alternatives |= split_alternatives(group[2], flags | set(group[1]))
        else:
            alternatives.add((flags, "".join(terms)))
    return alternatives
