"""Interstitials are recognised by structure. The sites are in Finnish, which no word list has."""

from itertools import count

import pytest

from tests.support.audit_sites import (
    NOINDEX_TAG,
    PLANT_NAMES,
    build_article,
    build_paragraphs,
    build_sitemap,
    get_edits,
)
from tests.support.in_process import InProcessCrawl, audit_site
from tests.support.server import build_page, build_redirect

MENU = ("/", "/tietoa", "/oma")
PATHS = [f"/kauppa/{name.lower()}" for name in PLANT_NAMES]
GATE_FORM = '<form method="post"><input type="date" name="ika"><button>Jatka</button></form>'
LOGIN_FORM = '<form method="post"><input name="nimi"><input type="password" name="sana"></form>'
BARE_GATE = f"<title>Ikäraja</title><h1>Oletko täysi-ikäinen?</h1>{GATE_FORM}"
BARE_NOTICE = "<title>Huolto</title><p>Palaamme pian takaisin.</p>"


def build_finnish_page(name, body=None, **options):
    return build_article(name, *MENU, body=body, **options)


def build_site(responses, links=None):
    """Return ordinary pages with a common menu, `responses`, and a home page that links `links` or all of them."""
    pages = {path: build_finnish_page(path) for path in ["/tietoa", "/oma", *(f"/ohje/{name}" for name in "abcdefgh")]}
    return pages | responses | {"/": build_article("Etusivu", *MENU, *pages, *(responses if links is None else links))}


def assert_interstitial(report, paths, code):
    assert (report["complete"], report.groups, list(report.warnings)) == (False, [], [code])
    assert report.unchecked == dict.fromkeys(paths, "status")
    assert get_edits(report) == {}


def assert_complete(report):
    assert (report["complete"], report.unchecked) == (True, {})


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        (BARE_GATE, "interstitial"),
        (NOINDEX_TAG + BARE_GATE, "interstitial"),
        (BARE_GATE + build_paragraphs("ehdot", 6), "interstitial"),
        (build_finnish_page("Ikäraja", GATE_FORM), "interstitial"),
        (build_finnish_page("Jäsenille", LOGIN_FORM), "login_wall"),
        (BARE_NOTICE, "maintenance"),
        (build_finnish_page("Huolto", "<p>Palaamme pian.</p>"), "maintenance"),
    ],
    ids=["gate", "noindex gate", "long gate", "themed gate", "login", "notice", "themed notice"],
)
def test_urls_that_return_one_form_or_notice_are_unchecked(markup, code):
    assert_interstitial(audit_site(build_site(dict.fromkeys(PATHS, markup))), PATHS, code)


def test_a_gate_is_found_where_a_query_selects_the_page():
    paths = [f"/kauppa.php?tuote={name}" for name in PLANT_NAMES[:3]]
    assert_interstitial(audit_site(build_site(dict.fromkeys(paths, BARE_GATE))), paths, "interstitial")


@pytest.mark.parametrize(("markup", "code"), [(BARE_GATE, "interstitial"), (BARE_NOTICE, "maintenance")])
def test_urls_that_redirect_to_an_interstitial_are_unchecked_even_if_not_requested(markup, code):
    site = build_site(dict.fromkeys(PATHS, build_redirect("/portti", 302))) | {"/portti": markup}
    assert_interstitial(audit_site(site), [*PATHS, "/portti"], code)


def test_a_consent_page_with_a_return_url_gets_no_edit():
    gates = {path: f"/portti?paluu={path}" for path in PATHS[:4]}
    site = build_site({path: build_redirect(gate, 302) for path, gate in gates.items()})
    report = audit_site(site | dict.fromkeys(gates.values(), BARE_GATE))
    assert (report["complete"], get_edits(report), set(gates) <= set(report.unchecked)) == (False, {}, True)


def test_listed_urls_that_redirect_to_a_gate_on_another_host_make_the_crawl_incomplete():
    redirects = {path: build_redirect(f"https://portti.test/?paluu={path}", 302) for path in PATHS[:3]}
    assert not audit_site(build_site(redirects) | {"/sitemap.xml": build_sitemap(*redirects)})["complete"]


def test_a_captcha_whose_text_varies_is_unchecked():
    request_numbers, paths = count(), [f"/vertaa?tiedosto={name}" for name in PLANT_NAMES]

    def serve_captcha(request):
        return build_finnish_page("Tarkistus", f"<pre>{build_paragraphs(next(request_numbers), 1)}</pre>{GATE_FORM}")

    assert_interstitial(audit_site(build_site(dict.fromkeys(paths, serve_captcha))), paths, "firewall")


def test_pages_with_a_form_and_a_counter_are_not_a_captcha():
    view_counts = count()

    site = build_site(
        {
            path: lambda request, path=path: build_finnish_page(
                "Tuote", f"{build_paragraphs(path, 1)}<p>{next(view_counts)}</p>{GATE_FORM}"
            )
            for path in PATHS
        }
    )
    report = audit_site(site)
    assert (report["complete"], report.groups) == (True, [sorted(PATHS)])


@pytest.mark.parametrize(
    "site",
    [lambda path: BARE_GATE, lambda path: BARE_NOTICE if path == "/huolto" else build_redirect("/huolto", 302)],
    ids=["in place", "redirect"],
)
def test_an_interstitial_at_the_start_url_prevents_the_audit(site):
    assert InProcessCrawl(site).run_audit().coverage.cannot_audit


ORDINARY_RESPONSES = {
    "copies": dict.fromkeys(PATHS, build_finnish_page("Kopio")),
    "copies with a form": dict.fromkeys(PATHS, build_finnish_page("Kopio", build_paragraphs("kopio", 4) + GATE_FORM)),
    "short products with a cart form": {path: build_finnish_page(path, GATE_FORM) for path in PATHS}
    | dict.fromkeys(("/a", "/b", "/c"), build_finnish_page("Kopio", GATE_FORM)),
    "one form under each page": {f"{path}/ilmoita": build_finnish_page("Ilmoita", GATE_FORM) for path in PATHS},
    "a contact form": dict.fromkeys(
        PATHS, build_finnish_page("Viesti", '<form method="post"><textarea></textarea><button>')
    ),
    "a login page with return URLs": {
        f"/sisaan?paluu={path}": build_finnish_page("Sisään", LOGIN_FORM) for path in PATHS[:4]
    },
    "noindex login pages": dict.fromkeys(PATHS[:3], build_finnish_page("Sisään", LOGIN_FORM, head=NOINDEX_TAG)),
    "an account page in the menu": dict.fromkeys(
        ("/oma", "/tilaukset", "/osoite"), build_finnish_page("Sisään", LOGIN_FORM)
    ),
    "a not-found heading": dict.fromkeys(PATHS, "<title>Seite nicht gefunden</title><p>Leider.</p>"),
    "permanent redirects to a notice": dict.fromkeys(PATHS[:4], build_redirect("/loppu")) | {"/loppu": BARE_NOTICE},
    "redirects to a cart in the menu": dict.fromkeys(PATHS[:4], build_redirect("/oma", 302))
    | {"/oma": build_finnish_page("Kori", GATE_FORM)},
    "posts about maintenance": {
        path: build_finnish_page("Scheduled maintenance", f"<p>Back at {hour} o'clock.</p>")
        for hour, path in enumerate(PATHS)
    },
    "URL variants of a page about maintenance": dict.fromkeys(
        ("/service", "/service/", "/service?ref=nav"), build_page("Scheduled maintenance")
    ),
    "one page titled like a bot check": {"/song": build_page("Just a moment...")},
}


@pytest.mark.parametrize("name", ORDINARY_RESPONSES)
def test_ordinary_pages_are_not_interstitials(name):
    assert_complete(audit_site(build_site(ORDINARY_RESPONSES[name])))


def test_a_notice_that_a_nonexistent_sibling_returns_is_not_an_interstitial():
    site = build_site({}, PATHS)
    assert_complete(audit_site(lambda path: BARE_NOTICE if path.startswith("/kauppa/") else site.get(path)))


def test_a_few_redirects_to_a_login_page_leave_the_crawl_complete():
    site = build_site(dict.fromkeys(PATHS[:3], build_redirect("/sisaan", 302))) | {
        "/sisaan": build_finnish_page("S", LOGIN_FORM)
    }
    report = audit_site(site)
    assert (report["complete"], set(report.unchecked)) == (True, set(PATHS[:3]))
    assert not audit_site(site | {"/sitemap.xml": build_sitemap(*PATHS[:3])})["complete"]


def test_a_resume_requests_the_urls_that_redirected_to_an_interstitial():
    site = build_site(dict.fromkeys(PATHS, build_redirect("/huolto", 302))) | {"/huolto": BARE_NOTICE}
    crawl = InProcessCrawl(site)
    site |= {path: build_article(path, "/kauppa/uusi") for path in PATHS} | {"/kauppa/uusi": build_finnish_page("Uusi")}
    assert {*PATHS, "/kauppa/uusi"} <= set(crawl.resume().page_depths)
    assert_complete(crawl.build_report())


def test_one_bot_check_that_is_gone_on_a_second_request_is_unchecked():
    responses = iter([build_page("Just a moment..."), build_finnish_page("Tuote")])
    assert_interstitial(audit_site(build_site({"/tuote": lambda request: next(responses)})), ["/tuote"], "firewall")


def test_a_login_form_at_many_login_urls_hides_no_page():
    responses = {f"/login/{name.lower()}": build_finnish_page("Kirjaudu", LOGIN_FORM) for name in PLANT_NAMES}
    assert_complete(audit_site(build_site(responses)))
