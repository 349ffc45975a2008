"""The browser request policy: CORS, private network access, and blocking of state-changing requests."""

import asyncio
import json
import re
import socketserver
import threading
from base64 import b64encode
from hashlib import sha1

import pytest
from playwright.async_api import Error
from scrapy.settings import Settings
from scrapy_playwright.handler import Config

from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response
from titlecrawl.crawl.browser.launcher import ChromiumProvider

pytestmark = pytest.mark.usefixtures("browser")

HELPER_SCRIPT = """
const read = (url, options) => fetch(url, options).then(response => response.text());
const load = (src, more) => new Promise((onload, onerror) => document.head.append(
  Object.assign(document.createElement("script"), {src, onload: () => onload("ran"), onerror, ...more})));
const exchange = (url, message) => new Promise((resolve, reject) => {
  const socket = new WebSocket(url);
  Object.assign(socket, {onopen: () => socket.send(message), onmessage: event => resolve(event.data), onclose: reject});
});
"""
ALLOW_ANY_ORIGIN = {"Access_Control_Allow_Origin": "*"}


def build_app(**promises):
    """Return a page whose title becomes a JSON object with the result of each of `promises`, or "blocked"."""
    entries = ", ".join(f"['{name}', {promise}]" for name, promise in promises.items())
    return f"""<!doctype html><title>App</title><body><script>{HELPER_SCRIPT}
    const settle = async ([name, attempt]) => [name, await attempt.catch(() => "blocked")];
    Promise.all([{entries}].map(settle)).then(outcomes => {{
      document.title = JSON.stringify(Object.fromEntries(outcomes));
      document.body.innerHTML = "<h1>Done</h1>";
    }})</script>"""


def parse_outcomes(run, url="/"):
    assert url in run.titles, run.console_output
    return json.loads(run.titles[url])


def get_request_lines(site):
    return {f"{request.method} {request.target}" for request in site.requests}


def build_script_response(**headers):
    return MockResponse("", headers=headers, content_type="text/javascript")


@pytest.fixture
def echo_server():
    """A WebSocket server that echoes one short message."""

    class EchoHandler(socketserver.StreamRequestHandler):
        def handle(self):
            head = b"".join(iter(self.rfile.readline, b"\r\n"))
            server.paths.append(head.split()[1].decode())
            key = re.search(rb"(?i)sec-websocket-key: (\S+)", head)[1] + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
            self.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
            self.wfile.write(b"Sec-WebSocket-Accept: " + b64encode(sha1(key).digest()) + b"\r\n\r\n")
            length, mask = self.rfile.read(2)[1] & 127, self.rfile.read(4)
            message = bytes(byte ^ mask[index % 4] for index, byte in enumerate(self.rfile.read(length)))
            self.wfile.write(bytes([0x81, length]) + message)
            self.rfile.read()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), EchoHandler) as server:
        server.daemon_threads, server.paths, server.url = True, [], f"ws://127.0.0.1:{server.server_address[1]}/"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_cross_origin_reads_require_cors_headers(site, make_site, run_crawl):
    api = make_site()
    allow_site_origin = {"Access_Control_Allow_Origin": site.origin}
    api |= {
        "/closed": build_text_response("secret"),
        "/open": build_text_response("open", **ALLOW_ANY_ORIGIN),
        "/named": build_text_response("named", **allow_site_origin),
        "/others": build_text_response("secret", Access_Control_Allow_Origin="http://other.test"),
        "/credentialed": build_text_response(
            "credentialed", **allow_site_origin, Access_Control_Allow_Credentials="true"
        ),
        "/lib.js": build_script_response(),
    }
    credentials_option = "{credentials: 'include'}"
    site["/"] = build_app(
        **{name: f"read('{api.url}{name}')" for name in ("closed", "open", "named", "others")},
        **{
            f"{name}_with_cookies": f"read('{api.url}{name}', {credentials_option})"
            for name in ("open", "named", "credentialed")
        },
        opaque=f"read('{api.url}closed', {{mode: 'no-cors'}})",
        script=f"load('{api.url}lib.js')",
        module=f"load('{api.url}lib.js', {{type: 'module'}})",
    )
    assert parse_outcomes(run_crawl()) == {
        **dict.fromkeys(["closed", "others", "open_with_cookies", "named_with_cookies", "module"], "blocked"),
        "open": "open",
        "named": "named",
        "credentialed_with_cookies": "credentialed",
        "opaque": "",
        "script": "ran",
    }


def test_cors_is_checked_on_every_redirect(site, make_site, run_crawl):
    api = make_site()
    api |= {
        "/closed": build_text_response("secret"),
        "/open": build_text_response("open", X_Private="secret", **ALLOW_ANY_ORIGIN),
        "/lib.js": build_script_response(),
    }
    api |= {"/closed-hop": build_redirect("/open"), "/open-hop": build_redirect("/open", **ALLOW_ANY_ORIGIN)}
    api["/back"] = build_redirect(site.url + "own", **ALLOW_ANY_ORIGIN)
    site |= {f"/to-{name}": build_redirect(api.url + name) for name in ("closed", "open", "lib.js")}
    site["/own"] = build_text_response("own")
    site["/"] = build_app(
        to_closed="read('/to-closed')",
        to_open="read('/to-open')",
        header="fetch('/to-open').then(response => response.headers.get('x-private'))",
        script="load('/to-lib.js')",
        text_as_script="load('/to-closed')",
        closed_hop=f"read('{api.url}closed-hop')",
        open_hop=f"read('{api.url}open-hop')",
        back=f"read('{api.url}back')",
    )
    assert parse_outcomes(run_crawl()) == {
        **dict.fromkeys(["to_closed", "text_as_script", "closed_hop", "back"], "blocked"),
        "to_open": "open",
        "open_hop": "open",
        "header": None,
        "script": "ran",
    }


def test_non_simple_request_requires_a_successful_preflight(site, make_site, run_crawl):
    api = make_site()
    api |= {"/closed": build_text_response("secret"), "/no-headers": build_text_response("secret", **ALLOW_ANY_ORIGIN)}
    api["/graphql"] = lambda request: build_text_response(
        request.body, **ALLOW_ANY_ORIGIN, Access_Control_Allow_Headers="Content-Type, X-Key"
    )
    query = "{method: 'POST', body: 'query', headers: {'Content-Type': 'application/json', 'X-Key': '1'}}"
    site["/"] = build_app(**{name: f"read('{api.origin}{name}', {query})" for name in api})
    assert parse_outcomes(run_crawl()) == {"/closed": "blocked", "/no-headers": "blocked", "/graphql": "query"}
    assert get_request_lines(api) == {"OPTIONS /closed", "OPTIONS /no-headers", "OPTIONS /graphql", "POST /graphql"}


def test_public_page_cannot_reach_a_private_ip_address(site, make_site, run_crawl, echo_server):
    """`site` is a proxy that mocks the public hosts."""
    private_site = make_site()
    private_site |= {"/open": build_text_response("secret", **ALLOW_ANY_ORIGIN), "/lib.js": build_script_response()}
    site |= {
        "http://api.test/open": build_text_response("open", **ALLOW_ANY_ORIGIN),
        "http://a.test/hop": build_redirect(private_site.url + "open"),
    }
    site["http://a.test/"] = build_app(
        public="read('http://api.test/open')",
        by_ip=f"read('{private_site.url}open')",
        by_name=f"read('http://localhost:{private_site.port}/open')",
        mapped=f"read('http://[::ffff:127.0.0.1]:{private_site.port}/open')",
        redirected="read('/hop')",
        script=f"load('{private_site.url}lib.js')",
        socket=f"exchange('{echo_server.url}', 'hello')",
    )
    run = run_crawl(url="http://a.test", env={"http_proxy": site.url, "no_proxy": "127.0.0.1,localhost"})
    assert {name for name, outcome in parse_outcomes(run, "http://a.test/").items() if outcome != "blocked"} == {
        "public"
    }
    assert (private_site.requests, echo_server.paths) == ([], [])
    assert all(".test/" in request.target for request in site.requests)


def test_browser_has_no_direct_network_access(site, monkeypatch):
    async def open_page_without_interception():
        provider = ChromiumProvider(Config.from_settings(Settings()), has_many_contexts=True)
        try:
            await (await (await provider.launch_browser()).new_page()).goto(site.url)
        finally:
            await provider.close()

    monkeypatch.setenv("http_proxy", site.url)
    with pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
        asyncio.run(open_page_without_interception())
    assert site.requests == []


def test_page_websocket_is_proxied_and_worker_websocket_is_blocked(site, run_crawl, echo_server):
    worker = f"const socket = new WebSocket('{echo_server.url}worker'); socket.onopen = socket.onerror = (event) => postMessage(event.type)"  # noqa: E501
    site["/worker.js"] = MockResponse(worker, content_type="text/javascript")
    site["/"] = build_app(
        page=f"exchange('{echo_server.url}page', 'hello')",
        worker="new Promise(resolve => new Worker('/worker.js').onmessage = event => resolve(event.data))",
    )
    assert parse_outcomes(run_crawl()) == {"page": "hello", "worker": "error"}
    assert echo_server.paths == ["/page"]


def test_state_changing_requests_are_blocked(site, make_site, run_crawl):
    api = make_site()
    site |= {
        "/js/add-to-cart.js": build_script_response(),
        "/hop": build_redirect("/logout"),
        "/search": build_text_response("found"),
    }
    api["/entries?token=abc123def456"] = build_text_response("entries", **ALLOW_ANY_ORIGIN)
    site["/"] = build_app(
        **{method: f"read('/item', {{method: '{method}'}})" for method in ("PUT", "PATCH", "DELETE")},
        basket="read('/?add-to-cart=7')",
        posted="read('/cart/add.js', {method: 'POST'})",
        redirected="read('/hop')",
        as_script="load('/logout')",
        elsewhere=f"read('{api.url}cart/add/7')",
        form="Promise.reject(document.body.appendChild(Object.assign(document.createElement('form'), "
        "{method: 'post'})).submit())",
        script="load('/js/add-to-cart.js')",
        search="read('/search', {method: 'POST'})",
        api_key=f"read('{api.url}entries?token=abc123def456')",
    )
    allowed = {name for name, outcome in parse_outcomes(run_crawl(sitemaps="false")).items() if outcome != "blocked"}
    assert allowed == {"script", "search", "api_key"}
    assert get_request_lines(site) == {"GET /robots.txt", "GET /", "GET /hop", "GET /js/add-to-cart.js", "POST /search"}
    assert get_request_lines(api) == {"GET /entries?token=abc123def456"}


@pytest.mark.parametrize("has_credentials", [False, True])
def test_no_mutation_is_sent_and_credentials_allow_only_queries(site, run_crawl, echo_server, has_credentials):
    mutation, query = "mutation { markRead }", "{ inbox }"

    def build_post(name, body):
        return f"read('/{name}', {{method: 'POST', body: {body}}})"

    def build_socket_exchange(*documents):
        """The server echoes the first message that it receives."""
        messages = json.dumps([json.dumps({"type": "subscribe", "payload": {"query": text}}) for text in documents])
        return f"""new Promise(resolve => {{
          const socket = new WebSocket('{echo_server.url}');
          socket.onopen = () => {messages}.forEach(message => socket.send(message));
          socket.onmessage = event => resolve(JSON.parse(event.data).payload.query);
        }})"""

    site["/redirect"] = build_redirect("/graphql?query=mutation%7BmarkRead%7D", 302)
    site["/"] = build_app(
        query=build_post("query", f"JSON.stringify({{query: '{query}'}})"),
        mutation=build_post("mutation", f"JSON.stringify({{query: '{mutation}'}})"),
        multipart=build_post("multipart", f"(data => (data.set('query', '{mutation}'), data))(new FormData())"),
        persisted=build_post("persisted", "JSON.stringify({documentId: 'abc'})"),
        search=build_post("search", "JSON.stringify({query: 'mutation testing'})"),
        redirect="read('/redirect')",
        beacon=f"Promise.reject(navigator.sendBeacon('/beacon', '{mutation}'))",
        socket=build_socket_exchange(mutation, query),
    )
    run = run_crawl(sitemaps="false", env={"TITLECRAWL_HEADERS": "Cookie: sid=abc123"} if has_credentials else {})
    assert parse_outcomes(run)["socket"] == query
    expected_posts = {"POST /query"} if has_credentials else {"POST /query", "POST /persisted", "POST /search"}
    assert get_request_lines(site) == {"GET /robots.txt", "GET /", "GET /redirect", *expected_posts}


def test_a_page_without_content_after_a_blocked_request_is_unchecked(site, run_crawl):
    post = "fetch('/graphql', {method: 'POST', body: 'mutation { open }'})"
    scripts = {
        "/blank": post,
        "/error": f"{post}.catch(() => root.innerHTML = '<h1>Error</h1>')",
        "/stream": "new EventSource('/events')",
        "/navigation": "location = '/graphql?query=mutation{open}'",
        "/rendered": f"{post}.catch(() => root.innerHTML = '<p>' + 'Some content. '.repeat(9))",
    }
    shell = '<title>App</title><div id="root"></div><script>{}</script>'
    site |= add_home_page({path: shell.format(script) for path, script in scripts.items()})
    run = run_crawl()
    assert run.titles == {"/": "Home", "/rendered": "App"}
    assert run.report.unchecked == dict.fromkeys(scripts.keys() - {"/rendered"}, "network")
    assert not any(request.target.startswith("/graphql") for request in site.requests)


def test_production_urls_are_mapped_to_the_preview_origin(site, run_crawl):
    """`site` is a proxy, so it would see a request for the production URL."""
    site |= {
        "http://preview.test/name": build_text_response("preview"),
        "http://preview.test/lib.js": build_script_response(),
    }
    site["http://preview.test/"] = build_app(
        data="read('http://live.test/shop/name')",
        module="load('http://live.test/shop/lib.js', {type: 'module'})",
        outside="read('http://live.test/blog/')",
    )
    run = run_crawl(url="http://preview.test", site_url="http://live.test/shop/", env={"http_proxy": site.url})
    assert parse_outcomes(run, "http://preview.test/") == {"data": "preview", "module": "ran", "outside": "blocked"}
    assert all(request.target.startswith("http://preview.test/") for request in site.requests)


@pytest.mark.parametrize(("cookies", "expected_title"), [("false", "b=1 0 0 0 b=1"), ("true", "a=1 1 1 1 a=1")])
def test_cookies_and_storage_are_per_page_without_a_cookie_jar(site, run_crawl, cookies, expected_title):
    script = """Promise.all([indexedDB.databases(), fetch("/cookies").then(response => response.text())]).then(([databases, sent]) => {
      const first = (cookies) => cookies.split("; ").sort()[0];
      document.title = [first(document.cookie), localStorage.length, sessionStorage.length, databases.length, first(sent)].join(" ");
      const write = () => { localStorage.seen = sessionStorage.seen = 1; document.cookie = "a=1" };
      write(), indexedDB.open("seen"), addEventListener("pagehide", write);
    })"""  # noqa: E501
    site |= add_home_page(
        {"/second": MockResponse(build_page("T", body=f"<script>{script}</script>"), headers={"Set-Cookie": "b=1"})}
    )
    site["/"] = build_page("T", "/second", body=f"<script>{script}</script>")
    site["/cookies"] = lambda request: build_text_response(request.headers["Cookie"] or "")
    assert run_crawl(render="always", cookies=cookies, concurrency=1).titles["/second"] == expected_title


def test_accept_language_is_sent_only_if_the_user_or_page_sets_it(site, run_crawl):
    site["/language"] = lambda request: build_text_response(request.headers["Accept-Language"] or "none")
    site["/"] = build_app(default="read('/language')", own="read('/language', {headers: {'Accept-Language': 'de'}})")
    assert parse_outcomes(run_crawl()) == {"default": "none", "own": "de"}
    assert parse_outcomes(run_crawl(env={"TITLECRAWL_HEADERS": "Accept-Language: fr"}))["default"] == "fr"
