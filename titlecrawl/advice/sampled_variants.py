"""Handles the edits of URL variants that a template generates, of which the crawl may have fetched only a sample."""

from collections.abc import Iterator

from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup
from titlecrawl.core.urls.pagination import get_non_paging_parameters
from titlecrawl.core.urls.variants import is_compound_query
from titlecrawl.store.audit_queries import AuditQueries

_VARIANT_TITLE_RULE = FixRule(Cause.PARAMETER, Action.RETITLE, "variant_title")


class SampledVariants:
    def __init__(self, queries: AuditQueries) -> None:
        self._is_sampled_by_id = queries.get_indexable_variants()

    def generalize(self, subgroup: Subgroup) -> Iterator[Subgroup]:
        """Yield `subgroup`, with `is_sample` in its evidence if it has variants whose pattern was sampled.

        A title for each sampled URL or parameter combination would resolve nothing, so those are split off into a
        subgroup with one template rule.
        """
        variants = [page for page, _ in subgroup.edits if page.id in self._is_sampled_by_id and "?" in page.url]
        variant_ids = {page.id for page in variants}
        other_edits = [edit for edit in subgroup.edits if edit[0].id not in variant_ids] if variants else []
        is_sample = any(self._is_sampled_by_id[page.id] for page in variants)
        is_generated = is_sample or any(is_compound_query(page.url) for page in variants)
        if not is_generated:
            yield subgroup
        elif subgroup.rule[:2] != (Cause.SHARED_TITLE, Action.RETITLE):
            yield subgroup._replace(evidence={**subgroup.evidence, "is_sample": is_sample})
        else:
            if other_edits:
                yield subgroup._replace(edits=other_edits)
            names = sorted({f"{name}=" for page in variants for name, _ in get_non_paging_parameters(page.url)})
            evidence = {**subgroup.evidence, "is_sample": is_sample, "names": names, "sources": []}
            yield Subgroup(_VARIANT_TITLE_RULE, [(page, None) for page in variants], subgroup.unedited_pages, evidence)
