import socket

import pytest

from titlecrawl.crawl.bootstrap import select_resolvable_url


@pytest.mark.parametrize(
    ("resolvable_hosts", "proxy", "expected"),
    [
        (["www.a.test"], "", "www.a.test"),
        (["a.test", "www.a.test"], "", "a.test"),
        ([], "", "a.test"),
        (["www.a.test"], "http://127.0.0.1:1", "a.test"),
    ],
)
def test_www_variant_is_used_when_only_it_resolves(monkeypatch, resolvable_hosts, proxy, expected):
    def resolve_host(host, port):
        if host not in resolvable_hosts:
            raise socket.gaierror
        return ["192.0.2.1"]

    monkeypatch.setattr(socket, "getaddrinfo", resolve_host)
    monkeypatch.setenv("https_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    assert select_resolvable_url("https://a.test/x") == f"https://{expected}/x"
