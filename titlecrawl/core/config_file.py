"""Reads options from a TOML file."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from titlecrawl.core import option_parsers
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import OPTION_SPECS, START_OPTIONS, parse_options
from titlecrawl.core.text import decode_text

_SECRET_NAME_PATTERN = re.compile(r"auth|header|pass(?:word|wd)|token|secret|^cookie$")
_URL_PASSWORD_PATTERN = re.compile(r"(?:\w+://)?[^/@]*:[^/@]*@|.*[?&]password=")
_BAD_ESCAPE_PATTERN = re.compile(r"Unescaped|Invalid hex")


def find_config() -> Path | None:
    """Return the config file that the `titlecrawl` command reads by default, if there is one."""
    config_path, project_path = Path("titlecrawl.toml"), Path("pyproject.toml")
    if config_path.is_file():
        return config_path
    return project_path if project_path.is_file() and b"titlecrawl" in project_path.read_bytes() else None


def merge_config_file(cli_options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of the file that `config` names, overridden by `cli_options`.

    A start option in `cli_options` overrides every start option in the file.
    """
    overridden_names = [*START_OPTIONS] if cli_options.keys() & START_OPTIONS else []
    if "resume" in cli_options:
        overridden_names += ["out", "overwrite", "redis", "job"]
    if "recheck" in cli_options:
        overridden_names += ["baseline", "redis", "job"]
    file_options = read_config(Path(cli_options["config"])) if "config" in cli_options else {}
    return {name: value for name, value in file_options.items() if name not in overridden_names} | dict(cli_options)


def read_config(path: Path) -> dict[str, Any]:
    arguments = {}
    for key, value in _read_options_table(path).items():
        name = key.replace("-", "_").lower().lstrip("_")
        if _is_secret(name, value):
            raise CannotAudit(
                f"{path}: {key} contains a secret, which is not allowed in a config file."
                " Use TITLECRAWL_AUTH or TITLECRAWL_HEADERS, or --redis."
            )
        if isinstance(value, dict):
            raise CannotAudit(f"{path}: {key} is a table. Put options at the top of the file, or in [tool.titlecrawl].")
        if name in arguments or name == "config":
            raise CannotAudit(f"{path}: {key} is set twice, or names another config file.")
        if value != [] or name not in OPTION_SPECS:
            arguments[name] = path.parent / option_parsers.expand_home(value) if _is_path(name, value) else value
    try:
        return parse_options(arguments)
    except CannotAudit as error:
        raise CannotAudit(f"{path}: {error}") from None


def _read_options_table(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(decode_text(path.read_bytes()))
    except OSError as error:
        raise CannotAudit(f"Cannot read the config file {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        hint = (
            " Put a regular expression or a Windows path in 'single quotes'."
            if _BAD_ESCAPE_PATTERN.match(str(error))
            else ""
        )
        raise CannotAudit(f"The config file {path} is not TOML: {error}.{hint}") from None
    tools = document.pop("tool", {})
    table = tools.get("titlecrawl", {}) if isinstance(tools, dict) else None
    if not isinstance(table, dict):
        raise CannotAudit(f"{path}: tool.titlecrawl must be a table.")
    return table if path.name == "pyproject.toml" else document | table


def _is_secret(name: str, value: object) -> bool:
    if name in ("url", "site_url", "redis"):
        return bool(_URL_PASSWORD_PATTERN.match(str(value)))
    if name == "cookies":  # a boolean option, but users may paste a cookie into it
        return "=" in str(value)
    return name not in OPTION_SPECS and bool(_SECRET_NAME_PATTERN.search(name))


def _is_path(name: str, value: object) -> bool:
    """Return whether `value` is a path, which is relative to the config file's directory."""
    return (
        name in OPTION_SPECS
        and OPTION_SPECS[name].parse is option_parsers.parse_path
        and isinstance(value, str)
        and bool(value)
    )
