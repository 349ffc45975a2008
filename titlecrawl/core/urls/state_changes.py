"""Recognizes state-changing URLs by their words and tokens. docs/crawl-policy.md has the rules."""

import re
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from titlecrawl.core import urls
from titlecrawl.core.urls.commands import Term, get_terms, split_words
from titlecrawl.core.urls.parameters import PAGINATION_ROLES, ParameterRole, classify_parameter
from titlecrawl.core.urls.segments import is_id
from titlecrawl.core.words.file_names import SCRIPT_EXTENSIONS

MAX_URL_LENGTH = 1000  # the rest of a longer URL is not examined
MAX_COMMAND_WORD_COUNT = 3

_SCRIPT_EXTENSION_PATTERN = re.compile(rf"\.(?:{'|'.join(SCRIPT_EXTENSIONS)})$", re.IGNORECASE)
_HTML_EXTENSION_PATTERN = re.compile(r"\.s?html?$", re.IGNORECASE)
_REFERENCE_NUMBER_PATTERN = re.compile(r"[A-Z]+-\d[\w-]*|\d+(?:-\d+)+")  # ORD-2024-17
_VERSION_OR_PRODUCT_NAME_PATTERN = re.compile(r"v\d+|[a-z]{1,2}\d")  # v12, s3
_DATE_PREFIX_PATTERN = re.compile(r"(?:.*/)?(?:19|20)\d\d[/-][01]\d(?:[/-][0-3]\d)?|(?:19|20)\d\d")
_LOCALE_PATTERN = re.compile(r"[a-z]{2}(?:[-_][a-zA-Z]{2})?")
# Hexadecimal, a UUID, or base64. A value that starts with 0x is the address of a crypto token.
_TOKEN_VALUE_PATTERN = re.compile(
    r"(?!0x)(?:[0-9a-f]{8}|(?=[a-f]*\d)[0-9a-f]{6}|.*?(?=[A-Za-z]*\d)[A-Za-z0-9]{8}|(?=.*[A-Z])(?=.*[a-z])\S{10})"
)
_COMMAND_TERMS = frozenset((Term.COMMAND, Term.AMBIGUOUS_COMMAND, Term.COMMAND_WITH_OBJECT, Term.CART_COMMAND))
_SIGN_OUT_TERMS = frozenset((Term.SIGN_OUT, Term.AMBIGUOUS_SIGN_OUT))


class StateChangeKind(StrEnum):
    """The kind of evidence that a URL changes state. These codes are stored, at the start of `urls.detail`."""

    COMMAND = "command"
    SIGN_OUT = "sign-out"
    TOKEN = "token"
    MARKUP = "markup"
    REDIRECT = "redirect_pattern"
    ANONYMOUS = "anonymous"


class StateChangeMatch(NamedTuple):
    kind: StateChangeKind
    text: str  # the word, parameter name, attribute or URL pattern that matched

    @property
    def detail(self) -> str:
        return f"{self.kind}: {self.text}"


class _Query(NamedTuple):
    match: StateChangeMatch | None = None
    has_operand: bool = False
    command: str | None = None  # changes state if the path is its operand
    possible_command: str | None = None


def has_state_change_kind(detail: str | None, kind: StateChangeKind) -> bool:
    """Return whether the stored `detail` of a URL came from a StateChangeMatch with `kind`."""
    return detail is not None and detail.startswith(kind)


def match_state_change(url: str, nonce_names: tuple[str, ...] = ()) -> StateChangeMatch | None:
    """Return strong evidence that requesting `url` changes state. A token outranks any other evidence.

    `nonce_names` are the token parameters whose values the crawl has removed.
    """
    path, query_string = urls.get_path_and_query(url[:MAX_URL_LENGTH])
    query = _parse_query(query_string, nonce_names)
    if query.match:
        return query.match
    segments = _split_path(path)
    if query.command and (len(segments) > 1 or any(map(str.isdigit, path))):  # /wiki/Oak?action=delete
        return StateChangeMatch(StateChangeKind.COMMAND, query.command)
    return _match_path(segments, has_operand=query.has_operand, has_query=bool(query_string))


def get_state_change_kind(url: str) -> StateChangeKind | None:
    """Return only the kind of evidence that `match_state_change` finds."""
    match = match_state_change(url)
    return match.kind if match else None


def find_possible_command(url: str, *, accepts_unknown_word: bool = True) -> str | None:
    """Return a word of `url` that may be a command, but is too weak for `match_state_change`.

    With `accepts_unknown_word`, any single word after an ID counts, whether or not it is a command word.
    """
    path, query_string = urls.get_path_and_query(url[:MAX_URL_LENGTH])
    query = _parse_query(query_string, ())
    if query.possible_command:
        return query.possible_command
    segments = _split_path(path)
    for index, segment in enumerate(segments):
        name = _remove_extension(segment)
        terms, words = get_terms(name), split_words(name)
        is_last = index == len(segments) - 1
        follows_id = _is_after_id(segments, index) and not _HTML_EXTENSION_PATTERN.search(segment)
        precedes_id = query.has_operand if is_last else _is_id(segments[index + 1])
        if accepts_unknown_word and is_last and follows_id and len(words) == 1 and not any(map(str.isdigit, name)):
            return name
        # The operand may be the account, or a slug: /posts/oak/delete, /posts/delete/oak, /users/ann/ban.
        precedes_slug = index == len(segments) - 2 and not _HTML_EXTENSION_PATTERN.search(segments[-1])
        if (is_last or precedes_slug) and not (_COMMAND_TERMS - {Term.AMBIGUOUS_COMMAND}).isdisjoint(terms):
            return name
        if is_last and index > 1 and Term.AMBIGUOUS_COMMAND in terms:
            return name
        if len(words) <= MAX_COMMAND_WORD_COUNT and _contains_sign_out(words):
            return name
        if (precedes_id or (follows_id and len(words) < MAX_COMMAND_WORD_COUNT)) and _is_command_phrase(name):
            return name
    return None


def is_same_resource(url: str, other_url: str) -> bool:
    """Return whether two URLs differ at most in their scheme, www prefix and trailing slash."""
    keys = {
        (urls.get_site_key(each), urls.get_path(each).rstrip("/"), each.partition("?")[2]) for each in (url, other_url)
    }
    return len(keys) == 1


def is_command_text(link_text: str, *, accepts_single_verb: bool) -> bool:
    """Return whether `link_text` is a command. A single verb may also be the title of an article."""
    terms = get_terms(link_text)
    if Term.CART_COMMAND in terms or Term.SIGN_OUT in terms:
        return True
    return accepts_single_verb and not {Term.COMMAND, Term.COMMAND_WITH_OBJECT, *_SIGN_OUT_TERMS}.isdisjoint(terms)


@lru_cache(maxsize=10_000)
def _parse_query(query_string: str, nonce_names: tuple[str, ...]) -> _Query:
    pairs = urls.split_query(query_string.replace(";", "&"))  # some forums separate parameters with semicolons
    parameters = [(unquote_plus(name), unquote_plus(value), classify_parameter(name, value)) for name, value in pairs]
    for name, value, role in parameters:
        if role is ParameterRole.TOKEN and (name in nonce_names or _TOKEN_VALUE_PATTERN.match(value)):
            return _Query(StateChangeMatch(StateChangeKind.TOKEN, name))
    has_operand = any(
        (role is ParameterRole.ITEM and value)
        or (role not in (*PAGINATION_ROLES, ParameterRole.DISPLAY, ParameterRole.FILTER) and _is_id(value))
        for _, value, role in parameters
    )
    command = possible_command = None
    for name, value, role in parameters:
        if match := _match_parameter(name, value, role, has_operand=has_operand):
            return _Query(match)
        if role is ParameterRole.COMMAND and Term.COMMAND in get_terms(value):
            command = value
        if (
            role is ParameterRole.COMMAND and (_is_command_phrase(value) or _contains_sign_out(split_words(value)))
        ) or (role in (ParameterRole.UNKNOWN, ParameterRole.ROUTE) and Term.COMMAND in get_terms(value)):
            possible_command = value
        elif Term.COMMAND in get_terms(name) or (has_operand and not _COMMAND_TERMS.isdisjoint(get_terms(name))):
            possible_command = name
    return _Query(None, has_operand, command, possible_command)


def _match_parameter(name: str, value: str, role: ParameterRole, *, has_operand: bool) -> StateChangeMatch | None:
    name_terms = get_terms(name)
    if not _SIGN_OUT_TERMS.isdisjoint(name_terms):
        return StateChangeMatch(StateChangeKind.SIGN_OUT, name)
    if Term.CART_COMMAND in name_terms or (Term.COMMAND_WITH_OBJECT in name_terms and _is_operand_value(value)):
        return StateChangeMatch(StateChangeKind.COMMAND, name)
    if has_operand and (Term.COMMAND in name_terms or Term.CART_VERB in name_terms):
        return StateChangeMatch(StateChangeKind.COMMAND, name)
    # ?route=cart/add, ?q=user/logout
    if role in (ParameterRole.COMMAND, ParameterRole.ROUTE, ParameterRole.SEARCH) and "/" in value:
        return _match_path(_split_path(value), has_operand=has_operand, has_query=has_operand)
    if role is ParameterRole.ITEM and ":" in value:  # ?title=Special:UserLogout
        return _match_path([value], has_operand=False, has_query=False)
    if role not in (ParameterRole.COMMAND, ParameterRole.ROUTE):
        return None
    terms = get_terms(value)
    if not _SIGN_OUT_TERMS.isdisjoint(terms):
        return StateChangeMatch(StateChangeKind.SIGN_OUT, value)
    is_command = _is_command_phrase(value) if role is ParameterRole.COMMAND else Term.COMMAND in terms
    return StateChangeMatch(StateChangeKind.COMMAND, value) if is_command and has_operand else None


def _match_path(segments: list[str], *, has_operand: bool, has_query: bool) -> StateChangeMatch | None:
    """Return evidence of a state change in the path `segments`. `has_operand` and `has_query` describe the query."""
    names = list(map(_remove_extension, segments))
    all_terms = list(map(get_terms, names))
    is_content = False
    for index, terms in enumerate(all_terms):
        name, is_last = names[index], index == len(names) - 1
        if ":" in name and not _SIGN_OUT_TERMS.isdisjoint(get_terms(name.partition(":")[2])):
            return StateChangeMatch(StateChangeKind.SIGN_OUT, name)
        if not terms:
            continue
        is_content = is_content or _is_date(segments[:index])
        precedes_id = has_operand if is_last else _is_id(segments[index + 1])
        follows_id = is_last and _is_after_id(segments, index) and not _HTML_EXTENSION_PATTERN.search(segments[index])
        if (is_last or precedes_id) and not is_content and _is_sign_out(names[:index], terms):
            return StateChangeMatch(StateChangeKind.SIGN_OUT, name)
        if Term.COMMAND in terms and (precedes_id or follows_id):
            return StateChangeMatch(StateChangeKind.COMMAND, name)
        if Term.COMMAND_WITH_OBJECT in terms and precedes_id:  # after an ID, it is as often the slug of a question
            return StateChangeMatch(StateChangeKind.COMMAND, name)
        if Term.CART_COMMAND in terms or (Term.CART_VERB in terms and _has_adjacent_cart(all_terms, index)):
            # Outside a content section, any operand counts: a slug, a query, or the cart itself.
            has_any_operand = has_query or len(names) > 1
            if precedes_id or follows_id or (has_any_operand and not is_content):
                return StateChangeMatch(StateChangeKind.COMMAND, name)
        is_content = is_content or Term.CONTENT_SECTION in terms
    return None


def _is_sign_out(parent_names: list[str], terms: tuple[Term, ...]) -> bool:
    if Term.AMBIGUOUS_SIGN_OUT not in terms:
        return Term.SIGN_OUT in terms
    return all(map(_LOCALE_PATTERN.fullmatch, parent_names)) or Term.ACCOUNT in get_terms(parent_names[-1])


def _contains_sign_out(words: list[str]) -> bool:
    phrases = [*words, *map("".join, pairwise(words))]
    return any(not _SIGN_OUT_TERMS.isdisjoint(get_terms(phrase)) for phrase in phrases)


def _is_command_phrase(text: str) -> bool:
    """Return whether `text` is a command, or a short phrase that starts or ends with one, such as "article.edit"."""
    words = split_words(text)
    candidates = [text, words[0], words[-1]] if 1 < len(words) <= MAX_COMMAND_WORD_COUNT else [text]
    return any(not _COMMAND_TERMS.isdisjoint(get_terms(candidate)) for candidate in candidates)


def _has_adjacent_cart(all_terms: list[tuple[Term, ...]], index: int) -> bool:
    """Match /cart/add, /cart/7/add and /add/cart."""
    return any(Term.CART in terms for terms in all_terms[max(index - 2, 0) : index + 2])


def _is_after_id(segments: list[str], index: int) -> bool:
    return index > 0 and _is_id(segments[index - 1]) and not _is_date(segments[:index])


def _is_date(segments: list[str]) -> bool:
    return bool(_DATE_PREFIX_PATTERN.fullmatch("/".join(segments)))


def _is_id(text: str) -> bool:
    return bool(
        is_id(text) or _REFERENCE_NUMBER_PATTERN.fullmatch(text)
    ) and not _VERSION_OR_PRODUCT_NAME_PATTERN.fullmatch(text)


def _is_operand_value(value: str) -> bool:
    return any(map(str.isdigit, value))


def _split_path(path: str) -> list[str]:
    return [unquote(segment) for segment in path.split("/") if segment]


def _remove_extension(segment: str) -> str:
    return _HTML_EXTENSION_PATTERN.sub("", _SCRIPT_EXTENSION_PATTERN.sub("", segment)) if "." in segment else segment
