"""An HTTP server that generates its pages on request.

Usage: python -m benchmarks.synthetic_server PORT SITE_TYPE PAGE_COUNT LATENCY_SECONDS [CERTIFICATE]
"""

import asyncio
import json
import secrets
import ssl
import sys

import uvloop

FILLER_TEXT = "A page needs some ordinary text, or it would be taken for the empty shell of an app. " * 2
URLS_PER_SITEMAP = 50_000
APP_SCRIPT = """
const n = Number(location.pathname.slice(2));
fetch("/api" + n).then(response => response.json()).then(({title, links}) => {
  document.title = title;
  root.innerHTML = `<h1>Route ${n}</h1>` + links.map(link => `<a href="${link}">more</a>`).join("");
});
"""


def build_path(index):
    return f"/n{index}" if index else "/"


def build_title(index):
    """Return the title of page `index`. In every hundred pages, those at 50 and 51 share one."""
    return f"Walnut dining table number {index - (index % 100 == 51)} | The Oak Shop"


def list_child_paths(index, page_count):
    return [build_path(child) for child in range(10 * index + 1, min(10 * index + 11, page_count))]


def build_page(index, links, page_title=None):
    anchors = "".join(f'<a href="{link}">more</a>' for link in links)
    title = page_title or build_title(index)
    return f"<!doctype html><title>{title}</title><main><h1>Table {index}</h1><p>{FILLER_TEXT}</main>{anchors}"


def build_paired_page(index, links):
    """Return a page that shares its title with one other. In every second pair, the content is identical too."""
    pair_index, is_copy = index // 2, index // 2 % 2
    text = f"<p>Number {pair_index if is_copy else index} is made to order. {FILLER_TEXT}"
    anchors = "".join(f'<a href="{link}">more</a>' for link in links)
    heading = f"Table {pair_index}" if is_copy else f"Table {pair_index}, part {index % 2}"
    return (
        f"<!doctype html><title>Table {pair_index} | The Oak Shop</title><main><h1>{heading}</h1>{text}</main>{anchors}"
    )


def build_body(site_type, page_count, path, origin):
    """Return the response body for `path`, or None for a 404."""
    path = path.partition("?")[0]
    if path == "/robots.txt" and site_type == "robots":
        return "User-agent: *\n" + "".join(f"Disallow: /{'*' * (index % 2)}private-{index}/\n" for index in range(5000))
    if path == "/sitemap.xml" and site_type == "sitemaps":
        entries = (
            f"<sitemap><loc>{origin}/map{index}</loc></sitemap>" for index in range(0, page_count, URLS_PER_SITEMAP)
        )
        return f"<sitemapindex>{''.join(entries)}</sitemapindex>"
    if path.startswith("/map"):
        indexes = range(int(path[4:]), min(int(path[4:]) + URLS_PER_SITEMAP, page_count))
        return f"<urlset>{''.join(f'<url><loc>{origin}{build_path(index)}</loc></url>' for index in indexes)}</urlset>"
    if path == "/app.js":
        return (
            "".join(
                f"function unused{index}(a, b) {{ return [a, b, {index}].map(String).join(); }}\n"
                for index in range(4600)
            )
            + APP_SCRIPT
        )
    if path.startswith("/api"):
        index = int(path[4:])
        return json.dumps({"title": build_title(index), "links": list_child_paths(index, page_count)})
    if path != "/" and not (path.startswith("/n") and path[2:].isdigit()):
        return None
    index = int(path[2:] or 0)
    links = list_child_paths(index, page_count)
    match site_type:
        case "app":
            return '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
        case "one-title":
            return build_page(index, links, "The Oak Shop")
        case "pairs":
            return build_paired_page(index, links)
        case "forum":
            return build_page(
                index, [f"{link}?visit={secrets.token_hex(16)}" for link in map(build_path, range(page_count))]
            )
        case "sitemaps":
            return build_page(index, [])
        case "wide":
            return build_page(index, [] if index else map(build_path, range(page_count)))
        case "new-links":
            return build_page(
                index, links + [f"https://elsewhere.test/{index}/{link_index}" for link_index in range(100)]
            )
        case "tracking":
            return build_page(index, [f"{link}?utm_source=n{index}" for link in (*links, *map(build_path, range(10)))])
    return build_page(index, links)


class HttpProtocol(asyncio.Protocol):
    def __init__(self, site_type, page_count, latency_seconds, origin):
        self.site_type, self.page_count, self.latency_seconds, self.origin = (
            site_type,
            page_count,
            latency_seconds,
            origin,
        )
        self.received = b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        if self.received.endswith(b"\r\n\r\n"):
            path, self.received = self.received.split(maxsplit=2)[1].decode(), b""
            if self.latency_seconds:
                asyncio.get_running_loop().call_later(self.latency_seconds, self.send_response, path)
            else:
                self.send_response(path)

    def send_response(self, path):
        body = build_body(self.site_type, self.page_count, path, self.origin)
        status, media_type = "200 OK" if body else "404 Not Found", "javascript" if path.endswith(".js") else "html"
        head = (
            f"HTTP/1.1 {status}\r\nContent-Type: text/{media_type}; charset=utf-8\r\nContent-Length: {len(body or '')}"
        )
        if not self.transport.is_closing():
            self.transport.write(f"{head}\r\n\r\n{body or ''}".encode())


async def run_server(port, site_type, page_count, latency_seconds, certificate=None):
    tls = None
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
    arguments = (site_type, int(page_count), float(latency_seconds), f"{'https' if tls else 'http'}://127.0.0.1:{port}")
    server = await asyncio.get_running_loop().create_server(
        lambda: HttpProtocol(*arguments), "127.0.0.1", int(port), ssl=tls
    )
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(run_server(*sys.argv[1:]))
