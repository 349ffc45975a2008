import json
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from titlecrawl.crawl.browser.graphql import classify_message, classify_request

URL = "http://a.test/graphql"
MUTATION, QUERY, UNKNOWN = (True, False), (False, True), (False, False)
TWO_OPERATIONS = "query Read { a } mutation Write { b }"


def encode_json(payload):
    return json.dumps(payload).encode()


def encode_multipart(name, value):
    return f'--edge\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n--edge--\r\n'.encode()


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("{ a }", QUERY),
        ("query Q($a: In = {b: 1}) @live { ...F } fragment F on T { mutation }", QUERY),
        ('query mutation { a(text: "} mutation { b }", block: """ " } mutation { c } """) }', QUERY),
        ("# mutation { b }\n{ a }", QUERY),
        ("mutation{b}", MUTATION),
        ('\ufeff, # comment\n"description" mutation M($a: In = {b: 1}) { b(a: $a) }', MUTATION),
        ("fragment F on T { a } mutation { b { ...F } }", MUTATION),
        (TWO_OPERATIONS, MUTATION),
        ("subscription { a }", UNKNOWN),
        ("mutation testing", UNKNOWN),
        ("query", UNKNOWN),
        ('{"match": 1}', UNKNOWN),
        ("{}", UNKNOWN),
    ],
)
def test_a_document_has_one_classification_in_every_encoding(document, expected):
    form = urlencode({"query": document})
    assert classify_request(URL, "application/json", encode_json({"query": document})) == expected
    assert classify_request(URL, "text/plain", encode_json([{"query": "{ a }"}, {"query": document}])) == expected
    assert classify_request(URL, "application/graphql", document.encode()) == expected
    assert classify_request(URL, "application/x-www-form-urlencoded", form.encode()) == expected
    assert classify_request(URL, "multipart/form-data; boundary=edge", encode_multipart("query", document)) == expected
    assert classify_message(json.dumps({"type": "subscribe", "payload": {"query": document}})) == expected
    assert classify_request(f"{URL}?{form}").has_mutation == (expected == MUTATION)


@pytest.mark.parametrize(
    ("query_string", "payload", "expected"),
    [
        ("", {"query": TWO_OPERATIONS, "operationName": "Read"}, QUERY),
        ("", {"query": TWO_OPERATIONS, "operationName": "Write"}, MUTATION),
        ("", {"query": TWO_OPERATIONS, "operationName": "Other"}, MUTATION),
        ("?operationName=Write", {"query": TWO_OPERATIONS, "operationName": "Read"}, MUTATION),
        ("?query=mutation{b}&query={a}", {"query": "{ a }"}, MUTATION),
        ("?query={a}", {"delete": 7}, UNKNOWN),
        ("", {"query": "{ a }", "variables": {"text": "mutation { b }"}}, QUERY),
        ("", {"extensions": {"persistedQuery": {"sha256Hash": "ab"}}, "operationName": "Read"}, UNKNOWN),
        ("", [{"query": "{ a }"}, {"documentId": "ab"}], UNKNOWN),
        ("", {"query": {"match_all": {}}}, UNKNOWN),
        ("", [], UNKNOWN),
    ],
)
def test_classification_uses_the_executed_operation(query_string, payload, expected):
    assert classify_request(URL + query_string, "application/json", encode_json(payload)) == expected


def test_a_file_upload_is_a_mutation():
    body = encode_multipart("operations", json.dumps({"query": "mutation { upload }"}))
    assert classify_request(URL, "multipart/form-data; boundary=edge", body) == MUTATION


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('{"type": "connection_init", "payload": {"token": "a"}}', QUERY),
        ('{"msg": "method", "method": "remove"}', UNKNOWN),
        (b"\xff\x00", UNKNOWN),
        (b'{"type": "start", "payload": {"query": "mutation { b }"}}', MUTATION),
        ('42["graphql", {"query": "mutation { b }"}]', MUTATION),
        (json.dumps({"command": "message", "data": json.dumps({"query": "mutation { b }"})}), MUTATION),
    ],
)
def test_websocket_envelopes_are_unwrapped(message, expected):
    assert classify_message(message) == expected


@given(st.text())
def test_the_text_of_a_string_argument_is_ignored(text):
    field = f"a(text: {json.dumps(text)})"
    assert classify_request(URL, "", encode_json({"query": f"{{ {field} }}"})) == QUERY
    assert classify_request(URL, "", encode_json({"query": f"{{ {field} }} mutation {{ b }}"})) == MUTATION
