"""The behaviour that differs between a site crawl, a URL list, a directory and a recheck of any of them."""

from dataclasses import dataclass
from typing import Self

from titlecrawl.core.options import Options


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlMode:
    """What a crawl does. Components test these fields, and only `from_options` tests for a mode."""

    seeds_from_list: bool  # the user listed the start URLs, on any number of hosts
    seeds_from_files: bool  # every HTML file in the directory is crawled, linked or not
    seeds_from_previous_crawl: bool  # the duplicates in a copy of a previous crawl are fetched again

    uses_network: bool  # otherwise there is no server: no credentials, sessions, interstitials or volatile content
    has_start_page: bool  # the first start URL represents the site, so a failure there fails the crawl
    has_base_path: bool  # the path of the start URL is the site root, whatever `scope` is
    has_optional_html_extension: bool  # /about and /about.html are the same file

    follows_links: bool
    explores_site: bool  # the crawl begins at the start page and looks for every URL, with extra requests if needed
    reads_sitemaps: bool
    skips_state_changing_urls: bool
    detects_traps: bool
    detects_redirect_patterns: bool
    detects_production_origin: bool
    samples_parameter_variants: bool
    probes_session_ids: bool

    @classmethod
    def from_options(cls, options: Options, *, is_recheck: bool = False) -> Self:
        """Return the mode that `options` select. For a recheck, `options` are those of the previous crawl."""
        is_directory = bool(options.folder)
        is_list = options.url is None and options.folder is None
        is_site = not (is_directory or is_list)
        return cls(
            seeds_from_list=is_list,
            seeds_from_files=is_directory,
            seeds_from_previous_crawl=is_recheck,
            uses_network=not is_directory,
            has_start_page=not is_list,
            has_base_path=is_directory,
            has_optional_html_extension=is_directory,
            follows_links=not is_list,
            explores_site=not (is_list or is_recheck),
            reads_sitemaps=options.sitemaps and not is_list,
            skips_state_changing_urls=not (is_directory or options.follow_actions),
            detects_traps=options.traps and not is_list,
            detects_redirect_patterns=is_site and not options.follow_actions,
            detects_production_origin=is_site,
            samples_parameter_variants=is_site and options.sample,
            probes_session_ids=is_site,
        )
