"""The work of an audit grows linearly with the site. It is counted in SQLite instructions, which are deterministic."""

from itertools import combinations, product
from string import ascii_lowercase

from tests.support.audit_sites import build_article, build_site
from tests.support.in_process import InProcessCrawl

PAGE_NAMES = ("oak", "frame", "joint", "grain", "finish", "shelf")
SECTIONS = ["zone" + "".join(letters) for letters in product(ascii_lowercase, repeat=2)]
PROGRESS_INTERVAL_INSTRUCTION_COUNT = 100


def build_section_pair_site(section_count):
    """Return a site with one duplicate group, and so one fix rule, for each pair of sections."""
    return build_site(
        {
            f"/{pair[index % 2]}/{pair[0]}-{pair[1]}-{name}/overview.html": build_article(
                f"{name} in {pair[0]} and {pair[1]}", title=f"Overview {pair[0]} {pair[1]}"
            )
            for pair in combinations(SECTIONS[:section_count], 2)
            for index, name in enumerate(PAGE_NAMES)
        }
    )


def count_instructions_per_group(site):
    crawl, callbacks = InProcessCrawl(site), []
    crawl.db.set_progress_handler(lambda: callbacks.append(None), PROGRESS_INTERVAL_INSTRUCTION_COUNT)
    group_count = crawl.run_audit().group_count
    return len(callbacks) * PROGRESS_INTERVAL_INSTRUCTION_COUNT / group_count


def test_the_work_per_group_does_not_grow_with_the_number_of_section_pairs():
    small_count, large_count = (count_instructions_per_group(build_section_pair_site(count)) for count in (6, 18))
    assert large_count < 1.1 * small_count
