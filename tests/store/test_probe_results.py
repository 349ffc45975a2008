"""Probe results survive storage, including those that format 2 wrote."""

import orjson

from titlecrawl.core.probe_results import NonexistentPage, PageSignature, ProbeResults, UnlinkedPage, VaryingPage
from titlecrawl.store.probe_results import decode_probe_results, encode_probe_results

URL = "http://shop.test/a"


def test_every_field_survives_a_json_round_trip():
    results = ProbeResults(
        interstitials=[PageSignature("Closed", 1)],
        varying_pages=[VaryingPage("Check", None, [2, 3], 1)],
        nonexistent_pages=[NonexistentPage(URL, None, 4, [5])],
        volatile_hashes={URL: [6]},
        script_titles={URL: "Rendered"},
        title_scripts=[7],
        content_scripts=[8],
        browser_unavailable_reason="Install Chromium.",
        duplicate_host="www.shop.test",
        unlinked_pages={URL: UnlinkedPage("", "hidden", "A")},
    )
    assert all(vars(results).values())
    decoded = decode_probe_results(orjson.loads(orjson.dumps(encode_probe_results(results))))
    assert repr(decoded) == repr(results)  # unlike equality, it also compares the tuple types


def test_results_of_format_2_are_decoded_without_their_obsolete_keys():
    data = {
        "walls": [["Closed", 1]],
        "changing_slots": [2],
        "error_pages": [["Not found", 3]],
        "twin_answers": None,
        "unlinked": {URL: {"group": None}},
    }
    expected = ProbeResults(interstitials=[PageSignature("Closed", 1)], unlinked_pages={URL: UnlinkedPage(None)})
    assert decode_probe_results(data) == expected
