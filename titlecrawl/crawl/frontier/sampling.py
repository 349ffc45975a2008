"""Crawls only a sample of the variants of a URL pattern, if the sample adds nothing. See docs/crawl-policy.md.

A possible variant is deferred until the queue is empty. The set of known URLs is then independent of the order of
responses, and so is each decision that is made from it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import isqrt

from titlecrawl.core.fetch_result import NOFOLLOW, UrlState
from titlecrawl.core.urls.pagination import is_paginated
from titlecrawl.core.urls.patterns import get_referrer_pattern
from titlecrawl.core.urls.variants import is_compound_query, is_possible_query_variant
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.aliases import AliasVerifier
from titlecrawl.crawl.frontier.depths import DepthTracker
from titlecrawl.crawl.frontier.parameter_order import ParameterOrderResolver
from titlecrawl.crawl.frontier.sample_evaluation import PatternStatus, SampleEvaluator, is_staging_site
from titlecrawl.crawl.frontier.variants import (
    COMBINATIONS,
    Variant,
    VariantClassifier,
    VariantKind,
    get_pattern_id,
    get_pattern_kind,
)
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow

MIN_SAMPLE_COUNT = 5
MIN_SUBJECT_COUNT = 5  # a parameter that occurs with fewer pages is an ID, as in /jobs/?stelle=7

_LAST_KNOWN_ID_KEY = "last_url_id_before_samples"
_SAMPLE_ONLY_STATUSES = (PatternStatus.NON_INDEXABLE, PatternStatus.REDUNDANT)


class VariantSampler:
    def __init__(
        self, crawl: CrawlStore, aliases: AliasVerifier, depths: DepthTracker, on_change: Callable[[], None]
    ) -> None:
        """`on_change` is called when URLs enter the queue."""
        self._crawl, self._urls, self._site = crawl, crawl.urls, crawl.site
        self._aliases, self._on_change = aliases, on_change
        self._orders = ParameterOrderResolver(crawl, aliases, depths)
        self._classifier = VariantClassifier(crawl)
        self._statuses = {
            pattern_id: PatternStatus(status)
            for pattern_id, status in self._urls.get_pattern_statuses().items()
            if not (status == PatternStatus.NON_INDEXABLE and crawl.config.options.staging == "true")
        }
        self._unclassified_ids: set[int] = set()
        self._variant_ids: defaultdict[int, list[int]] = defaultdict(list)  # the deferred rows of each pattern
        self._subjects: dict[int, tuple[int, ...]] = {}  # up to MIN_SUBJECT_COUNT hashes for each pattern
        self._restore_state()

    def filter_new_url(self, row: UrlRow, referrer: str | None, *, is_nofollow: bool) -> UrlRow:
        """Defer the queued `row` if it may be a variant. `is_nofollow` says that `referrer` is noindex and nofollow."""
        if is_nofollow and is_compound_query(self._get_clean_url(row.url)):
            return self._mark_deferred(row, is_nofollow=True)
        return self._mark_deferred(row) if self._is_possible_variant(row.url, referrer) else row

    def is_deferred_permutation(self, url: str, referrer: str | None) -> bool:
        """Return whether the new `url` will be deferred, and a round will choose its parameter order."""
        return self._orders.is_permutation(url) and self._is_possible_variant(url, referrer)

    def update_known_url(self, row: UrlRow, referrer: str | None, *, is_nofollow: bool) -> UrlRow:
        """Update the deferred or sampled `row`, now that `referrer` links it too."""
        if is_nofollow and is_compound_query(self._get_clean_url(row.url)):
            return row
        has_query = "?" in self._get_clean_url(row.url)
        if not (self._is_possible_variant(row.url, referrer) if has_query else referrer == row.found_on):
            return self.queue_as_page(row)
        return self._mark_deferred(row) if row.detail == NOFOLLOW else row

    def queue_as_page(self, row: UrlRow) -> UrlRow:
        """Queue the deferred or sampled `row` as a page of its own."""
        self._urls.update(row, pattern_id=None)
        return transitions.requeue_url(self._urls, row)

    def is_referrer_dependent(self, row: UrlRow) -> bool:
        """Return whether a link from another page can change the deferred or sampled `row`."""
        url = self._get_clean_url(row.url)
        return "?" not in url or row.detail == NOFOLLOW or is_paginated(url)

    def add_page(self, row: UrlRow) -> None:
        """Record that `row` was crawled as a page."""
        self._classifier.add_page(row.url)

    def run_round(self) -> bool:
        """Queue or merge the next deferred URLs, and return whether there were any. The queue must be empty.

        Pages come first, so that a sample is not credited with a page that another URL also leads to.
        """
        rows = self._classify_deferred()
        if not rows:
            rows = self._evaluate_samples() + self._select_samples()
            self._crawl.db.set_metadata(_LAST_KNOWN_ID_KEY, self._urls.last_id)
        if rows:
            self._queue_rows(rows)
            self._on_change()
        return bool(rows)

    def _queue_rows(self, rows: list[UrlRow]) -> None:
        """Queue one parameter order of each of `rows`, and leave the other orders to the next round."""
        postponed_ids: set[int] = set()
        for row in sorted(rows, key=lambda row: self._aliases.rank_url(row.url) if "&" in row.url else ()):
            if row.id in postponed_ids or self._orders.merge_if_trusted(row):
                continue
            transitions.requeue_url(self._urls, row)
            for other in self._orders.list_unrequested_permutations(row):
                postponed_ids.add(self._mark_deferred(other).id)

    def _is_possible_variant(self, url: str, referrer: str | None) -> bool:
        url = self._get_clean_url(url)
        if "?" in url:
            return is_possible_query_variant(url, referrer and self._get_clean_url(referrer))
        pattern = referrer and get_referrer_pattern(url, referrer)
        if not pattern:
            return False
        return self._statuses.get(get_pattern_id(pattern, VariantKind.PAGE_VARIANT)) != PatternStatus.CRAWL_ALL

    def _mark_deferred(self, row: UrlRow, *, is_nofollow: bool = False) -> UrlRow:
        """Leave `row` to the next round, and return it with its new state."""
        self._unclassified_ids.add(row.id)
        return transitions.mark_deferred(self._urls, row, is_nofollow=is_nofollow)

    def _restore_state(self) -> None:
        """Load the deferred rows. A sampled row whose pattern has no final status is deferred again."""
        is_recheck = self._crawl.config.mode.seeds_from_previous_crawl
        for row in list(self._urls.iter_by_state(UrlState.DEFERRED, UrlState.SAMPLED)):
            is_final = self._statuses.get(row.pattern_id or 0) in _SAMPLE_ONLY_STATUSES or is_recheck
            if row.state == UrlState.DEFERRED or not is_final:
                self._mark_deferred(row, is_nofollow=row.detail == NOFOLLOW)
        for row in self._urls.iter_crawled_variants():
            if row.pattern_id not in self._statuses and (variant := self._classifier.classify_page_variant(row)):
                self._add_subject(variant)

    def _classify_deferred(self) -> list[UrlRow]:
        """Classify the newly deferred rows, and return those that are not subject to sampling."""
        rows = self._get_deferred_rows(self._unclassified_ids)
        self._unclassified_ids.clear()
        alias_ids = {row.id for row in rows if self._orders.find_requested_variant(row)}
        nofollow_rows = {row for row in rows if row.detail == NOFOLLOW and row.id not in alias_ids}
        if nofollow_rows and not is_staging_site(self._crawl):
            rows = [row for row in rows if row not in nofollow_rows]
            for row in nofollow_rows:
                transitions.mark_sampled(self._urls, row)
        classified = self._classifier.classify_all(rows)
        for _, variant in classified:
            if variant:
                self._add_subject(variant)
        page_rows = []
        for row, variant in classified:
            status = variant and self._statuses.get(variant.pattern_id)
            if variant:
                self._urls.update(row, pattern_id=variant.pattern_id)
            if (
                variant is None
                or row.id in alias_ids
                or status == PatternStatus.CRAWL_ALL
                or not (status or self._has_enough_subjects(variant))
            ):
                page_rows.append(row)
            elif status in _SAMPLE_ONLY_STATUSES:
                transitions.mark_sampled(self._urls, row)
            else:
                self._variant_ids[variant.pattern_id].append(row.id)
        return page_rows

    def _evaluate_samples(self) -> list[UrlRow]:
        """Set the status of each pattern whose samples were crawled, and return the rows to crawl next."""
        samples: dict[int, list[UrlRow]] = {
            pattern_id: [] for pattern_id, status in self._statuses.items() if status == PatternStatus.SAMPLING
        }
        if not samples:
            return []
        for row in self._urls.iter_crawled_variants():
            if row.pattern_id in samples:
                samples[row.pattern_id].append(row)
        last_known_id = self._crawl.db.get_metadata(_LAST_KNOWN_ID_KEY, 0)
        evaluator = SampleEvaluator(self._crawl, self._classifier, self._aliases.is_same_page, last_known_id)
        next_rows = []
        for pattern_id, sample_rows in sorted(samples.items()):
            kind = get_pattern_kind(pattern_id)
            rows = self._get_deferred_rows(self._variant_ids.pop(pattern_id, ()))
            status = evaluator.get_status(kind, sample_rows)
            if status in _SAMPLE_ONLY_STATUSES and evaluator.has_link_to_new_page(sample_rows):
                # Combinations are unbounded, so the known ones are the next sample.
                next_status = PatternStatus.SAMPLING if rows else PatternStatus.UNDECIDED
                status = next_status if kind in COMBINATIONS else PatternStatus.CRAWL_ALL
            self._set_status(pattern_id, status)
            if status in _SAMPLE_ONLY_STATUSES:
                for row in rows:
                    transitions.mark_sampled(self._urls, row)
            else:
                next_rows += rows
        return next_rows

    def _select_samples(self) -> list[UrlRow]:
        """Return the sample of each undecided pattern.

        It has the MIN_SAMPLE_COUNT shallowest URLs, plus evenly spaced URLs from the rest: MIN_SAMPLE_COUNT of them, or
        the square root of their count if that is larger.
        """
        samples = []
        for pattern_id, row_ids in sorted(self._variant_ids.items()):
            rows = self._sort_by_clean_url(self._get_deferred_rows(row_ids))
            if not rows:
                del self._variant_ids[pattern_id]
                continue
            remaining = rows[MIN_SAMPLE_COUNT:]
            count = min(len(remaining), max(MIN_SAMPLE_COUNT, isqrt(len(remaining))))
            samples += rows[:MIN_SAMPLE_COUNT] + [remaining[-1 - n * len(remaining) // count] for n in range(count)]
            self._set_status(pattern_id, PatternStatus.SAMPLING)
        return samples

    def _sort_by_clean_url(self, rows: list[UrlRow]) -> list[UrlRow]:
        """Return one row per clean URL, shallowest and shortest first."""
        ranked_rows = sorted(rows, key=lambda row: (row.depth, self._aliases.rank_url(row.url)), reverse=True)
        rows_by_url = {self._get_clean_url(row.url): row for row in ranked_rows}
        clean_urls = sorted(rows_by_url, key=lambda url: (rows_by_url[url].depth, len(url), url))
        return [rows_by_url[url] for url in clean_urls]

    def _add_subject(self, variant: Variant) -> None:
        subjects = self._subjects.get(variant.pattern_id, ())
        if len(subjects) < MIN_SUBJECT_COUNT and hash(variant.subject) not in subjects:
            self._subjects[variant.pattern_id] = (*subjects, hash(variant.subject))

    def _has_enough_subjects(self, variant: Variant) -> bool:
        return variant.kind in COMBINATIONS or len(self._subjects[variant.pattern_id]) >= MIN_SUBJECT_COUNT

    def _get_deferred_rows(self, row_ids: Iterable[int]) -> list[UrlRow]:
        """Return the rows of `row_ids` that are still deferred."""
        return [row for row in map(self._urls.get, sorted(row_ids)) if row and row.state == UrlState.DEFERRED]

    def _set_status(self, pattern_id: int, status: PatternStatus) -> None:
        self._urls.set_pattern_status(pattern_id, status)
        self._statuses[pattern_id] = status

    def _get_clean_url(self, url: str) -> str:
        return self._site.canonicalizer.normalize_url(url).clean_url
