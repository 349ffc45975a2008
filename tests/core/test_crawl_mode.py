from dataclasses import asdict

import pytest

from titlecrawl.core.crawl_mode import CrawlMode
from titlecrawl.core.options import Options

START_URL = "https://example.com/"


def get_enabled_fields(is_recheck=False, **options):
    mode = CrawlMode.from_options(Options(**options), is_recheck=is_recheck)
    return {name for name, is_enabled in asdict(mode).items() if is_enabled}


def test_list_mode_discovers_no_urls():
    assert get_enabled_fields(urls="urls.txt") == {"seeds_from_list", "uses_network", "skips_state_changing_urls"}


def test_directory_mode_disables_server_specific_behaviour():
    assert get_enabled_fields(url=START_URL) - get_enabled_fields(folder="public") == {
        "uses_network",
        "skips_state_changing_urls",
        "detects_redirect_patterns",
        "detects_production_origin",
        "samples_parameter_variants",
        "probes_session_ids",
    }


@pytest.mark.parametrize("options", [{"url": START_URL}, {"urls": "urls.txt"}, {"folder": "public"}])
def test_recheck_keeps_the_original_mode_without_exploring(options):
    expected = (get_enabled_fields(**options) - {"explores_site"}) | {"seeds_from_previous_crawl"}
    assert get_enabled_fields(is_recheck=True, **options) == expected


@pytest.mark.parametrize(
    ("option", "disabled_fields"),
    [
        ({"sitemaps": False}, {"reads_sitemaps"}),
        ({"traps": False}, {"detects_traps"}),
        ({"sample": False}, {"samples_parameter_variants"}),
        ({"follow_actions": True}, {"skips_state_changing_urls", "detects_redirect_patterns"}),
    ],
)
def test_option_disables_only_its_own_fields(option, disabled_fields):
    assert get_enabled_fields(url=START_URL) ^ get_enabled_fields(url=START_URL, **option) == disabled_fields
