import pytest

from titlecrawl.crawl.middlewares.robotstxt_rules import RobotsTxtRules, get_product_token


@pytest.mark.parametrize(
    ("user_agent", "expected"),
    [
        ("titlecrawl/0.3 (+https://example.com/bot)", "titlecrawl"),
        ("Googlebot-Image/1.0", "googlebot-image"),
        ("Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", "googlebot"),
        ("Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; bingbot/2.0) Chrome/116.0", "bingbot"),
        ("Mozilla/5.0 (X11; Linux x86_64) Chrome/120.0 Safari/537.36 AuditBot/1.0", "auditbot"),
        ("", "*"),
    ],
)
def test_the_product_token_is_the_name_of_the_crawler(user_agent, expected):
    assert get_product_token(user_agent) == expected


@pytest.mark.parametrize(
    ("robots_txt", "expected_disallowed", "expected_delay"),
    [
        ("User-agent: Mozilla/4.0\nUser-agent: compatible\nDisallow: /\nUser-agent: mybot\nDisallow: /a", "a", 0),
        ("User-agent: MyBot/1\nDisallow: /a\nUser-agent: mybot/2\nDisallow: /b", "ab", 0),
        ("User-agent: *\nDisallow: /\nUser-agent: mybot\nDisallow:", "", 0),
        ("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /", "", 0),
        ("User-agent: *\nCrawl-delay: 2\n\nUser-agent: other\nCrawl-delay: 30\nDisallow: /a", "a", 2),
        ("User-agent: other\nCrawl-delay: 30\nUser-agent: *\nDisallow: /a", "a", 0),
        ("User-agent: *\nSitemap: /map\nNoindex: /b\nUser-agent: other\nDisallow: /a\nCrawl-delay: 3", "a", 3),
        ("Disallow: /a\nuseragent * # all\ndisalow /b", "b", 0),
    ],
)
def test_the_groups_of_the_product_token_apply(robots_txt, expected_disallowed, expected_delay):
    rules = RobotsTxtRules(robots_txt.encode(), "Mozilla/5.0 (compatible; MyBot/2.1)")
    assert "".join(name for name in "ab" if not rules.is_allowed(f"http://a.test/{name}")) == expected_disallowed
    assert rules.crawl_delay == expected_delay


def test_a_large_file_is_matched_through_the_index():
    lines = ["User-agent: *", *(f"Disallow: /item{index}/" for index in range(500)), "Allow: /item7/open"]
    rules = RobotsTxtRules("\n".join(lines).encode(), "mybot")
    paths = ("/item0/", "/item7/", "/item7/open", "/item500/")
    assert [rules.is_allowed(f"http://a.test{path}") for path in paths] == [False, False, True, True]
