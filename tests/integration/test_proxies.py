"""The proxy and certificate settings in the environment."""

import socketserver
import threading

import pytest

from tests.support.server import build_page


def test_a_socks5_proxy_receives_its_credentials(run_crawl):
    credentials = set()

    class RejectingProxy(socketserver.StreamRequestHandler):
        """Runs the username/password negotiation of RFC 1929, and rejects it."""

        def read_field(self):
            return self.rfile.read(self.rfile.read(1)[0])

        def handle(self):
            self.rfile.read(1)
            if 2 in self.read_field():
                self.wfile.write(b"\x05\x02")
                self.rfile.read(1)
                credentials.add((self.read_field(), self.read_field()))
                self.wfile.write(b"\x01\x01")

    with socketserver.TCPServer(("127.0.0.1", 0), RejectingProxy) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        run = run_crawl(env={"http_proxy": f"socks5://ann:p%40ss%3Aword@127.0.0.1:{server.server_address[1]}"})
        server.shutdown()
    assert credentials == {(b"ann", b"p@ss:word")}
    assert "p@ss" not in run.console_output


@pytest.mark.parametrize("content", ["", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"])
def test_an_invalid_certificate_bundle_is_named_in_the_error(site, run_crawl, tmp_path, content):
    (tmp_path / "bundle.pem").write_text(content)
    site["/"] = build_page("Home")
    run = run_crawl(env={"SSL_CERT_FILE": str(tmp_path / "bundle.pem")})
    run.assert_rejected("SSL_CERT_FILE", "bundle.pem")
    assert site.requests == []
    assert "internal error" not in run.console_output.lower()
