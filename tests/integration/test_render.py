"""JavaScript rendering with a real browser."""

import os
import re
import signal
import time

import pytest

from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response
from titlecrawl.crawl.browser.launcher import find_installed_browsers

pytestmark = pytest.mark.usefixtures("browser")

APP_SCRIPT = """
const routes = {"/": ["Home", "a", "b", "old"], "/a": ["Boots"], "/b": ["Boots", "c"], "/c": ["Caps"]};
const prefix = document.documentElement.dataset.prefix;
const route = (prefix == "/" ? location.pathname : location.hash.slice(1)) || "/";
if (route == "/old") location.replace(prefix + "c");
else fetch("/api").then(() => setTimeout(() => {
  const [title, ...links] = routes[route];
  document.title = title;
  root.innerHTML = `<h1>${route}</h1><img src=/photo>` + links.map(link => `<a href="${prefix}${link}">x</a>`).join("");
}, 400));
"""


def serve_app(site, prefix="/"):
    app_shell = f'<html data-prefix="{prefix}"><title>App</title><div id="root"></div><script src="/app.js"></script>'
    site |= dict.fromkeys(["/", "/a", "/b", "/c", "/old"], app_shell)
    site |= {"/app.js": MockResponse(APP_SCRIPT, content_type="text/javascript"), "/api": build_text_response("{}")}


def build_scripted_page(title, script):
    return build_page(title, body=f"<h1>{script}</h1><script>{script}</script>")


def test_an_app_is_rendered_by_default_and_its_bundle_fetched_once(site, run_crawl):
    serve_app(site)
    run = run_crawl()
    assert run.titles == {"/": "Home", "/a": "Boots", "/b": "Boots", "/c": "Caps"}
    assert all(item["rendered"] for item in run.items.values())
    assert [site.count_requests(path) for path in ("/app.js", "/a", "/photo")] == [1, 1, 0]


@pytest.mark.parametrize("cookies", ["false", "true"])
def test_page_is_visible_and_animation_frames_are_awaited(site, run_crawl, cookies):
    script = """let frames = 0;
    const draw = () => (++frames < 5 ? requestAnimationFrame(draw) : (document.title = document.visibilityState));
    draw()"""
    site |= add_home_page({f"/{n}": build_page("App", body=f"<h1>{n}</h1><script>{script}</script>") for n in range(8)})
    assert set(run_crawl(render="always", cookies=cookies).titles.values()) == {"Home", "visible"}


def test_slow_animation_frames_are_not_treated_as_an_endless_animation(site, run_crawl):
    """Each frame takes 1.5 s, as on an overloaded machine, so five frames exceed the timeout for a polling page."""
    script = """let frameCount = 0;
    const draw = () => {
      for (const end = Date.now() + 1500; Date.now() < end; );
      if (++frameCount < 5) requestAnimationFrame(draw); else document.title = "Drawn";
    };
    setTimeout(() => requestAnimationFrame(draw), 1500)"""
    site["/"] = build_page("App", body=f"<script>{script}</script>")
    assert run_crawl(render="always", flags=["-s", "TITLECRAWL_RENDER_TIMEOUT=60"]).titles == {"/": "Drawn"}


def test_a_chain_of_dynamic_imports_is_awaited(site, run_crawl):
    site |= {
        f"/{index}.js": MockResponse(f"import('/{index + 1}.js')", content_type="text/javascript") for index in range(5)
    }
    site["/5.js"] = MockResponse("document.title = 'Imported'", content_type="text/javascript")
    site["/"] = build_page("App", head='<script type="module" src="/0.js"></script>')
    assert run_crawl(render="always").titles == {"/": "Imported"}


def test_a_preload_is_fetched_and_a_prefetch_is_not(site, run_crawl):
    hints = '<link rel="preload" as="fetch" href="/name" crossorigin><link rel="prefetch" href="/chunk">'
    script = """const request = new XMLHttpRequest();
    request.onload = () => { document.title = request.responseText; root.innerHTML = "<h1>Loaded</h1>" };
    request.open("GET", "/name"); request.send()"""
    site |= {
        "/": f'<title>App</title>{hints}<div id="root"></div><script>{script}</script>',
        "/name": build_text_response("Oak"),
    }
    assert run_crawl().titles == {"/": "Oak"}
    assert site.count_requests("/chunk") == 0


def test_a_route_parameter_is_removed_only_if_it_names_a_heading(site, run_crawl):
    script = """const [route, id] = location.hash.slice(1).split("?id=");
    const link = (target) => `<a href="#${target}">link</a>`;
    const heading = (name) => `<h2 id="${name}">${link(`${route}?id=${name}`)}</h2>`;
    document.title = route == "/shop" && id ? id : route || "Home";
    if (route == "/shop") root.innerHTML = id ? `<h1 id="${id}">${id}</h1>` : heading("oak") + heading("elm");
    else if (route) root.innerHTML = heading("usage") + heading("größe");
    else root.innerHTML = "<h1>Home</h1>" + ["/shop", "/install", "/setup?id=usage"].map(link).join("")"""
    app_shell = f'<meta charset="utf-8"><title>App</title><div id="root"></div><script>{script}</script>'
    site["/"] = app_shell
    expected = {"/": "Home", "/#/shop": "/shop", "/#/install": "/install", "/#/setup": "/setup"}
    assert run_crawl().titles == expected | {"/#/shop?id=oak": "oak", "/#/shop?id=elm": "elm"}


def test_hash_routes_are_pages(site, run_crawl):
    serve_app(site, "#/")
    site["/app.js"] = MockResponse(
        APP_SCRIPT + "onhashchange = () => location.reload()", content_type="text/javascript"
    )
    run = run_crawl()
    assert run.titles == {"/": "Home", "/#/a": "Boots", "/#/b": "Boots", "/#/c": "Caps"}
    assert [warning["code"] for warning in run.report["warnings"]] == ["hash_routes"]


def test_noindex_applies_from_both_source_and_rendered_html(site, run_crawl):
    noindex = '<meta name="robots" content="noindex">'
    pages = {
        "/removed": noindex + "<script>document.querySelector('meta[name=robots]').remove()</script>",
        "/added": f"<script>document.head.insertAdjacentHTML('beforeend', '{noindex}')</script>",
        "/indexable": "",
    }
    site |= add_home_page({path: build_page("Same", head=head) for path, head in pages.items()})
    assert run_crawl(render="always").report.expected == {"/removed": "noindex", "/added": "noindex"}


def test_links_and_text_in_shadow_dom_are_extracted(site, run_crawl):
    script = """document.title = "Lit";
    const inner = root.attachShadow({mode: "open"}).appendChild(document.createElement("p"));
    inner.attachShadow({mode: "open"}).innerHTML = `<h1>At ${location.pathname}</h1><a href="/next">next</a>`"""
    site |= dict.fromkeys(["/", "/next"], f'<title>App</title><div id="root"></div><script>{script}</script>')
    run = run_crawl()
    assert {url: item["h1"] for url, item in run.items.items()} == {"/": "At /", "/next": "At /next"}
    assert run.report.causes == {"Lit": "shared_title"}


def test_app_shells_are_unchecked_without_a_browser(site, run_crawl):
    serve_app(site)
    no_browser_env = {"TITLECRAWL_BROWSER": "/no/such/browser"}
    run_crawl(env=no_browser_env).assert_rejected("playwright install")
    assert "app_shells" in run_crawl(render="never").report.warnings
    site |= add_home_page(
        {f"/{name}": build_scripted_page("T", f"document.title = '{name}'") for name in "xy"}, "/a", "/x", "/y"
    )
    report = run_crawl(env=no_browser_env).report
    assert (report.unchecked, report["complete"]) == ({"/a": "needs_browser"}, False)
    assert "render_skipped" in run_crawl(env=no_browser_env, exclude="/a").report.warnings


def test_title_replaced_by_a_script_has_the_javascript_cause(site, run_crawl):
    site |= add_home_page(
        {f"/{name}": build_scripted_page("Shop", f"document.title = '{name}'") for name in ("saw", "drill")}
    )
    assert run_crawl().report.causes == {"Shop": "javascript"}
    assert run_crawl(render="always").titles == {"/": "Home", "/saw": "saw", "/drill": "drill"}


def test_render_failure_affects_only_its_own_page(site, run_crawl):
    site |= add_home_page(
        {
            "/poll": build_scripted_page("Poll", "setInterval(() => fetch('/tick'), 50)"),
            "/dialog": build_scripted_page("Asks", "alert(1); confirm(2); document.title = 'Asked'"),
            "/spin": build_scripted_page("Spin", "while (true) {}"),
            "/broken": '<title>App</title><script src="/gone.js"></script>',
        }
    )
    run = run_crawl(render="always", flags=["-s", "TITLECRAWL_RENDER_TIMEOUT=5"])
    assert run.titles == {"/": "Home", "/poll": "Poll", "/dialog": "Asked"}
    assert run.report.unchecked == {"/spin": "network", "/broken": "network"}


def write_shell_script(path, commands):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{commands}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("pid_variable", ["$$", "$PPID"], ids=["browser", "driver"])
def test_killed_browser_or_driver_is_restarted(site, start_crawl, browser, tmp_path, pid_variable):
    wrapper = write_shell_script(tmp_path / "browser", f'echo {pid_variable} >> {tmp_path}/pids\nexec {browser} "$@"')
    site |= add_home_page(
        {f"/{n}": build_scripted_page("T", f"fetch('/api').then(() => document.title = 'Page {n}')") for n in range(8)}
    )
    run = start_crawl(render="always", env={"TITLECRAWL_BROWSER": wrapper})
    while not site.count_requests("/api") and run.process.poll() is None:
        time.sleep(0.01)
    os.kill(int((tmp_path / "pids").read_text()), signal.SIGKILL)
    assert run.wait().titles == {"/": "Home", **{f"/{n}": f"Page {n}" for n in range(8)}}
    assert len((tmp_path / "pids").read_text().split()) == 2
    assert "Traceback" not in run.console_output


def test_next_browser_is_tried_after_a_launch_failure(site, run_crawl, browser, tmp_path):
    write_shell_script(tmp_path / "bin/chromium-headless-shell", "echo 'No usable sandbox!' >&2; exit 1")
    write_shell_script(tmp_path / "bin/chromium", f'env > {tmp_path}/env\nexec {browser} "$@"')
    site["/"] = build_scripted_page("Plain", "document.title = 'Rendered'")
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "TITLECRAWL_BROWSER": "", "TITLECRAWL_AUTH": "ann:hunter2"}
    assert run_crawl(render="always", env={**env, "https_proxy": site.url}).titles == {"/": "Rendered"}
    assert not re.search("hunter2|_proxy", (tmp_path / "env").read_text())


def test_features_that_playwright_disables_stay_disabled(site, run_crawl, tmp_path):
    site["/"] = build_page("Home")
    wrapper = write_shell_script(tmp_path / "browser", f'echo "$@" > {tmp_path}/arguments')
    run_crawl(render="always", env={"TITLECRAWL_BROWSER": wrapper})
    playwright_features, effective_features = (
        set(names.split(",")) for names in re.findall(r"--disable-features=(\S+)", (tmp_path / "arguments").read_text())
    )
    assert playwright_features - effective_features == set()


def test_chrome_is_found_in_macos_applications(monkeypatch, tmp_path):
    chrome = tmp_path / "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
    chrome.parent.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("TITLECRAWL_BROWSER", raising=False)
    assert write_shell_script(chrome, "") in find_installed_browsers("")


def test_browser_requests_obey_scope_robots_and_credential_rules(site, run_crawl):
    scripts = ["http://cdn.test/lib.js", "/moved.js", "http://www.google-analytics.com/analytics.js"]
    site["http://a.test/"] = build_page(
        "Home", "/out", "/disallowed", head="".join(f'<script src="{src}"></script>' for src in scripts)
    )
    site["http://a.test/moved.js"] = build_redirect("http://cdn.test/moved.js")
    site["http://a.test/out"] = build_scripted_page("Out", "location = 'http://other.test/'")
    site["http://a.test/disallowed"] = build_scripted_page("In", "location = '/private'")
    site["http://a.test/robots.txt"] = build_text_response("User-agent: *\nDisallow: /private")
    credentials_env = {"TITLECRAWL_AUTH": "user:word", "TITLECRAWL_HEADERS": "Cookie: session=1"}
    run = run_crawl(url="http://a.test", render="always", env={"http_proxy": site.url, **credentials_env})
    assert run.report.unchecked == {"http://a.test/out": "offsite_redirect", "http://a.test/private": "robots"}
    external_requests = [request for request in site.requests if "a.test/" not in request.target]
    assert {request.target for request in external_requests} == {"http://cdn.test/lib.js", "http://cdn.test/moved.js"}
    assert not any(request.headers["Authorization"] or request.headers["Cookie"] for request in external_requests)
    assert all(
        request.headers["Authorization"] and request.headers["Cookie"]
        for request in site.requests
        if "//a.test/" in request.target
    )


def test_directory_mode_serves_scripts_from_the_directory(site, run_crawl, tmp_path):
    """`site` is the proxy, so it would see a request for the production URL."""
    site_directory = tmp_path / "public"
    site_directory.mkdir()
    (site_directory / "index.html").write_text(
        '<title>App</title><div id="root"></div><script src="/docs/app.js"></script>'
    )
    (site_directory / "name.txt").write_text("From the build")
    (site_directory / "app.js").write_text(
        "fetch('http://live.test/docs/name.txt').then(response => response.text())"
        ".then(name => { document.title = name; root.innerHTML = '<h1>Hello</h1>' })"
    )
    run = run_crawl(
        url=None,
        flags=["-a", f"folder={site_directory}"],
        site_url="http://live.test/docs/",
        env={"http_proxy": site.url},
    )
    assert run.titles == {"http://live.test/docs/": "From the build"}
    assert site.requests == []
