"""Finds the GraphQL operations in an HTTP request or a WebSocket message."""

import json
import re
from collections.abc import Iterator
from email import message_from_bytes
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from titlecrawl.core import urls

# GraphQL specification, 2.1. Strings and comments are single tokens, so their text is never taken for a keyword.
_TOKEN_PATTERN = re.compile(
    r'"""(?:\\"""|.)*?(?:"""|\Z)|"(?:\\.|[^"\\])*+"?|#[^\r\n]*|\.\.\.|\w+|[^\s,\ufeff]', re.DOTALL | re.ASCII
)
_DEFINITION_KEYWORDS = ("query", "mutation", "subscription", "fragment")
_SELECTION_START_PATTERN = re.compile(r"[A-Za-z_]|\.\.\.")
_JSON_START_PATTERN = re.compile(r"[\d\ufeff\s]*(?=[\[{])")  # Socket.IO prefixes its JSON with a packet type
# The messages of graphql-ws and subscriptions-transport-ws that execute nothing.
_CONTROL_MESSAGE_TYPES = ("connection_init", "connection_terminate", "ping", "pong", "complete", "stop")


class Operation(NamedTuple):
    type: str  # "query", "mutation" or "subscription"
    name: str | None


class Classification(NamedTuple):
    """Neither field is true for a payload that is not GraphQL, or for a persisted operation, which has no document."""

    has_mutation: bool
    is_read_only: bool  # every operation is known to be a query


def classify_request(url: str, content_type: str = "", body: bytes | None = None) -> Classification:
    """Classify the operations in the query string of `url` and in `body`. Only `body` can make it read-only."""
    url_fields = parse_qsl(urls.get_path_and_query(url)[1])
    text = (body or b"").decode(errors="replace")
    if content_type.lower().startswith("multipart/"):
        form_fields = _parse_multipart(content_type, body or b"")
    else:  # servers do not agree on how strictly they read `content_type`
        form_fields = [] if _JSON_START_PATTERN.match(text) else parse_qsl(text)
    payload = _decode_json(text)
    if isinstance(payload, str):
        is_form = bool(form_fields) and not parse_operations(text)
        payload = dict(form_fields) if is_form else {"query": text}
    # A server may take `operationName` from the URL and the document from the body.
    url_names = [value for name, value in url_fields if name == "operationName"]
    payloads = [payload, *_split_repeated_fields(url_fields), *_split_repeated_fields(form_fields)]
    has_mutation = "mutation" in _iter_operation_types(payloads, url_names)
    return Classification(has_mutation, not has_mutation and _contains_only_queries(payload, url_names))


def classify_message(data: str | bytes) -> Classification:
    """Classify one WebSocket message. A control message of a GraphQL subprotocol is read-only."""
    message = _decode_json(data if isinstance(data, str) else data.decode(errors="replace"))
    if "mutation" in _iter_operation_types(message, []):
        return Classification(has_mutation=True, is_read_only=False)
    is_read_only = isinstance(message, dict) and (
        message.get("type") in _CONTROL_MESSAGE_TYPES or _contains_only_queries(message.get("payload", message), [])
    )
    return Classification(has_mutation=False, is_read_only=is_read_only)


def parse_operations(document: str) -> list[Operation]:
    """Return the operations that `document` defines, or an empty list if it is not a GraphQL document."""
    operations = []
    header: list[str] = []  # the tokens of the current definition that precede its selection set
    depth, expects_selection = 0, False
    for match in _TOKEN_PATTERN.finditer(document):
        token = match[0]
        if token[0] == "#" or (token[0] == '"' and not depth):  # a comment or a description
            continue
        if expects_selection:
            if not _SELECTION_START_PATTERN.match(token):
                return []
            keyword, name, *_ = (*(header or ["query"]), "")
            if keyword != "fragment":
                operations.append(Operation(keyword, name if name.isidentifier() else None))
            header, expects_selection = [], False
        if not depth and token == "{":
            expects_selection = True
        elif not depth:
            header.append(token)
            if header[0] not in _DEFINITION_KEYWORDS:
                break
        depth += (token in ("{", "(")) - (token in ("}", ")"))
    return operations


def _get_executed_types(payload: dict[str, Any], url_names: list[str]) -> set[str]:
    """Return the types of the operations that `operationName` selects in `payload`, or of all if it selects none."""
    document = payload.get("query")
    operations = parse_operations(document) if isinstance(document, str) else []
    names = [name for name in (payload.get("operationName"), *url_names) if name]
    selected = [operation for operation in operations if operation.name in names]
    return {operation.type for operation in selected or operations}


def _contains_only_queries(payload: Any, url_names: list[str]) -> bool:
    batch = payload if isinstance(payload, list) and payload else [payload]
    return all(isinstance(entry, dict) and _get_executed_types(entry, url_names) == {"query"} for entry in batch)


def _iter_operation_types(root: Any, url_names: list[str]) -> Iterator[str]:
    """Yield the operation types at any depth of `root`, since each transport has its own envelope."""
    stack = [root]
    while stack:
        value = stack.pop()
        if isinstance(value, str) and isinstance(value := _decode_json(value), str):
            yield from (operation.type for operation in parse_operations(value))
        elif isinstance(value, list):
            stack += value
        elif isinstance(value, dict):
            types = _get_executed_types(value, url_names)
            yield from types
            stack += [child for key, child in value.items() if not (types and key in ("query", "variables"))]


def _decode_json(text: str) -> Any:
    """Return the JSON object or array in `text`, or `text` itself if it holds none."""
    try:
        return json.loads(text[start.end() :]) if (start := _JSON_START_PATTERN.match(text)) else text
    except ValueError, RecursionError:
        return text


def _split_repeated_fields(fields: list[tuple[str, str]]) -> list[dict[str, str]]:
    """Return one payload per field, with the form's `operationName`: a server may use any value of a repeated name."""
    operation_names = [value for name, value in fields if name == "operationName"] or [""]
    return [{"operationName": selected, name: value} for name, value in fields for selected in operation_names]


def _parse_multipart(content_type: str, body: bytes) -> list[tuple[str, str]]:
    message = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    return [
        (str(part.get_param("name", "", "content-disposition")), content.decode(errors="replace"))
        for part in message.walk()
        if isinstance(content := part.get_payload(decode=True), bytes)
    ]
