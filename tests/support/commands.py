"""Run `titlecrawl` and `scrapy` as subprocesses, and parse their output files."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

PROJECT_ROOT = Path(__file__).parents[2]
COMMAND_TIMEOUT_SECONDS = 120
CRAWL_TIMEOUT_SECONDS = 180


def get_executable_path(name):
    return str(Path(sys.executable).with_name(name))


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def build_environment(overrides=None):
    """Return `os.environ` without proxy and credential variables, updated with `overrides`."""
    excluded_suffixes = (
        "_proxy",
        "titlecrawl_auth",
        "titlecrawl_headers",
        "titlecrawl_cookie_file",
        "titlecrawl_secret_host",
    )
    return {name: value for name, value in os.environ.items() if not name.lower().endswith(excluded_suffixes)} | (
        overrides or {}
    )


def run_titlecrawl(*arguments, cwd, env=None):
    command = [get_executable_path("titlecrawl"), *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=build_environment(env), capture_output=True, text=True, timeout=COMMAND_TIMEOUT_SECONDS
    )


def run_scrapy(*arguments):
    command = [get_executable_path("scrapy"), *map(str, arguments)]
    return subprocess.run(
        command,
        cwd=PROJECT_ROOT,
        env=build_environment(),
        input="",
        capture_output=True,
        text=True,
        timeout=COMMAND_TIMEOUT_SECONDS,
    )


def run_shell_command(directory, command):
    """Run `command` in `directory`, with the virtual environment on PATH, and return its exit status."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = build_environment({"PATH": path, "GITHUB_STEP_SUMMARY": "step.md"})
    return subprocess.run(["sh", "-c", command], cwd=directory, env=env, capture_output=True).returncode


def find_code_blocks(file_name, language):
    """Return the code blocks in `language` from the file `file_name` in docs/."""
    markdown = (PROJECT_ROOT / "docs" / file_name).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", markdown, re.MULTILINE | re.DOTALL)


def read_directory_files(directory):
    return {str(file.relative_to(directory)): file.read_bytes() for file in directory.rglob("*") if file.is_file()}


class ParsedReport:
    """A report.json, with URLs under `origin` shortened to paths."""

    def __init__(self, text, origin):
        self.data = json.loads(text.replace(f'"{origin}/', '"/'))
        self.groups = sorted(group["urls"] for group in self["duplicates"])
        self.causes = {group["title"]: group["cause"] for group in self["duplicates"]}
        self.expected = {row["url"]: row["reason"] for row in self["expected"]}
        self.unchecked = {row["url"]: row["reason"] for row in self["unchecked"]}
        self.aliases = {row["url"]: row["same_as"] for row in self["aliases"]}
        self.warnings = {row["code"]: row["message"] for row in self["warnings"]}

    def __getitem__(self, name):
        return self.data[name]


class CrawlProcess:
    """A `scrapy crawl titles` subprocess that writes its feed and console output to `directory`."""

    def __init__(self, directory, origin, /, env=None, flags=(), wrapper=(), **options):
        directory.mkdir()
        self.directory, self.origin = directory, origin
        self.output_directory = Path(options.get("resume") or options.setdefault("out", directory / "out"))
        command = [*wrapper, get_executable_path("scrapy"), "crawl", "titles", "-O", directory / "items.jsonl", *flags]
        command += [
            argument for name, value in options.items() if value is not None for argument in ("-a", f"{name}={value}")
        ]
        with (directory / "console.txt").open("wb") as console_file:
            self.process = subprocess.Popen(
                command, cwd=PROJECT_ROOT, stdout=console_file, stderr=console_file, env=build_environment(env)
            )

    def wait(self):
        self.exit_code = self.process.wait(CRAWL_TIMEOUT_SECONDS)
        self.console_output = (self.directory / "console.txt").read_text(errors="replace")
        return self

    @property
    def report(self):
        assert (self.output_directory / "report.json").exists(), self.console_output
        return ParsedReport((self.output_directory / "report.json").read_text(encoding="utf-8"), self.origin)

    @property
    def items(self):
        lines = (self.directory / "items.jsonl").read_text(encoding="utf-8").replace(f'"{self.origin}/', '"/')
        items = [json.loads(line) for line in lines.split("\n") if line]
        assert len(items) == len({item["url"] for item in items}), "a page was exported twice"
        return {item["url"]: item for item in items}

    @property
    def titles(self):
        return {url: item["title"] for url, item in self.items.items()}

    def assert_rejected(self, *expected_words):
        """Assert that the crawl failed with no traceback, and that its last line has all `expected_words`."""
        assert self.exit_code != 0
        assert "Traceback" not in self.console_output
        assert "No duplicate titles" not in self.console_output
        last_line = self.console_output.strip().splitlines()[-1]
        assert all(argument in last_line for argument in expected_words), self.console_output

    def find_files_containing(self, secret):
        return [
            file.name for file in self.directory.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()
        ]
