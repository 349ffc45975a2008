"""The rules for pages whose content is equal today, but may diverge."""

from titlecrawl.advice.proofs import get_text_language
from titlecrawl.advice.subgroups import is_descendant_url
from titlecrawl.core import urls
from titlecrawl.core.urls.locales import get_language, get_locale, is_language_locale
from titlecrawl.core.urls.page_types import is_calendar_url
from titlecrawl.core.urls.pagination import is_numbered_page
from titlecrawl.core.urls.patterns import get_url_pattern
from titlecrawl.core.urls.segments import strip_extension
from titlecrawl.core.words.locales import CURRENT_VERSION_NAMES
from titlecrawl.store.pages import PageRecord


def is_other_locale(one: PageRecord, other: PageRecord) -> bool:
    """Return whether the URLs name different locales or, if neither names one, the `lang` attributes differ."""
    locales = get_locale(one.url), get_locale(other.url)
    if any(locales):
        return locales[0] != locales[1]
    return bool(one.page.lang and other.page.lang) and (one.page.lang or "").lower() != (other.page.lang or "").lower()


def is_untranslated_fallback(page: PageRecord, target: PageRecord) -> bool:
    """Return whether `page` is in the directory of one language, and shows the text of `target` in another."""
    locale, language = get_locale(page.url), get_text_language(page)
    if not (locale and language and is_language_locale(locale)):
        return False
    return get_language(locale) != language and get_language(get_locale(target.url)) in ("", language)


def is_other_revision(url: str, other_url: str) -> bool:
    """Return whether the URLs differ only in numbers, as those of two years or two revisions do."""
    return get_url_pattern(url) == get_url_pattern(other_url)


def is_permalink_and_alias(url: str, other_url: str) -> bool:
    """Return whether one URL names an item of a series by its date or number, and the other its newest item."""
    for permalink, alias in ((url, other_url), (other_url, url)):
        name, alias_name = (strip_extension("".join(urls.get_path_segments(each)[-1:])) for each in (permalink, alias))
        if is_numbered_page(permalink) or not name.replace("-", "").isdigit():
            continue
        is_only_dated = is_calendar_url(permalink) and not is_calendar_url(alias)
        if is_only_dated or is_descendant_url(permalink, alias) or alias_name in CURRENT_VERSION_NAMES:
            return True
    return False
