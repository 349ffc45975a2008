"""Run nginx or Apache on loopback with a redirect file."""

import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.conftest import skip_missing_dependency
from tests.support.commands import find_free_port

APACHE_MODULE_DIRECTORY = Path("/usr/lib/apache2/modules")
SERVER_NAMES = ("nginx", "apache", "htaccess")


class WebServer:
    def __init__(self, port):
        self.port = port

    def get_redirect(self, url):
        """Return the absolute target of the 301 at `url`, or None. https is simulated as by a TLS proxy."""
        scheme, _, host, path = url.split("/", 3)
        headers = {"Host": host} | ({"X-Forwarded-Proto": "https"} if scheme == "https:" else {})
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("GET", "/" + path, headers=headers)
            response = connection.getresponse()
        assert response.status in (200, 301, 404), (url, response.status)
        location = response.headers["Location"]
        return location and location.replace(f":{self.port}/", "/", 1)


@contextmanager
def run_web_server(name, rules):
    """Yield a server of the kind `name` with the redirect file `rules`. Its pages are / and /section/."""
    program = "nginx" if name == "nginx" else "apache2"
    executable = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if not executable:
        skip_missing_dependency(f"{program} is not on PATH")
    with tempfile.TemporaryDirectory() as directory_name:
        directory, port = Path(directory_name), find_free_port()
        directory.chmod(0o755)  # Apache drops root's privileges
        (directory / "www/section").mkdir(parents=True)
        for page_name in ("index.html", "section/index.html"):
            (directory / "www" / page_name).write_text("Page")
        (directory / "rules.conf").write_text("" if name == "htaccess" else rules)
        (directory / "www/.htaccess").write_text(rules if name == "htaccess" else "")
        build_config = _build_nginx_config if name == "nginx" else _build_apache_config
        (directory / "server.conf").write_text(build_config(directory, port))
        flags = ["-e", "stderr", "-c"] if name == "nginx" else ["-X", "-d", directory, "-f"]
        with subprocess.Popen([executable, *flags, directory / "server.conf"], start_new_session=True) as process:
            try:
                _wait_for_port(port, process)
                yield WebServer(port)
            finally:
                process.kill()


def _build_nginx_config(directory, port):
    temp_paths = "".join(
        f"{name}_temp_path {directory}/temp;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    return f"""
        daemon off; master_process off; pid {directory}/pid; error_log stderr crit; events {{}}
        http {{
            access_log off; {temp_paths}
            server {{ listen 127.0.0.1:{port}; root {directory}/www; include {directory}/rules.conf; }}
        }}"""


def _build_apache_config(directory, port):
    modules = ("mpm_prefork", "authz_core", "dir", "rewrite")
    return "".join(f"LoadModule {name}_module {APACHE_MODULE_DIRECTORY}/mod_{name}.so\n" for name in modules) + (
        f"""
        ServerName localhost
        Listen 127.0.0.1:{port}
        PidFile {directory}/pid
        ErrorLog {directory}/error.log
        DocumentRoot {directory}/www
        AllowEncodedSlashes NoDecode
        <Directory {directory}/www>
            AllowOverride FileInfo
        </Directory>
        Include {directory}/rules.conf
        """
    )


def _wait_for_port(port, process):
    while True:
        assert process.poll() is None, "the server rejected its configuration"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
