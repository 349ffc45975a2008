"""The scope and URL rules of the site being crawled, including those that the crawl has inferred so far."""

from typing import Any, NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.canonical import Canonicalizer
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.page import Page
from titlecrawl.core.urls.rewrites import OriginMapping, UrlRewrites
from titlecrawl.core.urls.scope import Scope, ScopeConfig
from titlecrawl.core.urls.state_changes import StateChangeMatch, match_state_change


class SiteRules(NamedTuple):
    start_redirects: tuple[str, ...] = ()  # the redirect chain of the start URL
    dropped_rules: tuple[str, ...] = ()  # the alias rules that this site has disproved
    rewrites: UrlRewrites = UrlRewrites()


class Site:
    def __init__(self, config: CrawlConfig, rules: SiteRules) -> None:
        self.config, self.mode, self.rules = config, config.mode, rules
        self.update_rules()

    def update_rules(self, **changes: Any) -> None:
        options = self.config.options
        self.rules = self.rules._replace(**changes)
        self.scope = Scope(_build_scope_config(self.config), list(self.rules.start_redirects))
        self.canonicalizer = Canonicalizer(
            self.scope.host,
            options.ignore_params or (),
            self.rules.dropped_rules,
            is_html_extension_optional=self.mode.has_optional_html_extension,
        )
        self.rewrites = self.rules.rewrites
        if options.site_url and not self.scope.has_host(options.site_url):
            self.rewrites = self.rewrites._replace(
                origin_mapping=OriginMapping(options.site_url, self._get_local_base_url(options.site_url))
            )

    @property
    def can_be_preview(self) -> bool:
        """Whether the site may have a production URL that is not yet known."""
        is_known = self.rewrites.origin_mapping or self.config.options.site_url
        return self.mode.detects_production_origin and not is_known

    def detect_state_change(self, url: str) -> StateChangeMatch | None:
        return match_state_change(url, self.rewrites.nonce_parameters) if self.mode.skips_state_changing_urls else None

    def can_request(self, url: str) -> bool:
        return self.scope.should_follow(url) and not self.detect_state_change(url)

    def get_non_self_canonical(self, url: str, page: Page) -> str | None:
        """Return the canonical of `page` as a local URL, or None if it has none or validly refers to `url` itself."""
        if page.canonical is None or (page.canonical == url and not page.canonical_error):
            return None
        canonical, normalize = self.rewrites.apply(page.canonical), self.canonicalizer.normalize_url
        return canonical if page.canonical_error or normalize(canonical).exact_url != normalize(url).exact_url else None

    def is_declared_non_indexable(self, url: str, page: Page) -> bool:
        """Return whether `page` declares noindex or a canonical to another URL. The audit may still overrule that."""
        return page.noindex or (not page.canonical_error and self.get_non_self_canonical(url, page) is not None)

    def _get_local_base_url(self, site_url: str) -> str:
        """Return the preview's base URL: the path of `site_url` if the start URL is under it, or else the root."""
        origin, base_path = urls.get_origin(self.scope.start_url), urls.strip_origin(site_url)
        if base_path == "/":
            return (
                urls.get_directory_url(self.scope.start_url) if self.config.options.scope == "prefix" else origin + "/"
            )
        return origin + base_path if (self.scope.start_url + "/").startswith(origin + base_path) else origin + "/"


def _build_scope_config(config: CrawlConfig) -> ScopeConfig:
    options, mode = config.options, config.mode
    has_prefix = mode.has_base_path or (options.scope == "prefix" and mode.has_start_page)
    return ScopeConfig(
        config.start_urls,
        mode.seeds_from_list,
        has_prefix,
        options.scope == "subdomains",
        options.include,
        options.exclude,
    )
