"""The command line and the config file."""

import re
from pathlib import Path

import pytest

from titlecrawl.audit.config import AuditConfig
from titlecrawl.cli.arguments import OPTION_GROUPS, parse_crawl_arguments, parse_report_arguments
from titlecrawl.core.config_file import merge_config_file
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import AUDIT_OPTIONS, OPTION_SPECS, Options, parse_options


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parse_command_line(command_line=""):
    return merge_config_file(parse_options(parse_crawl_arguments(command_line.split())[0]))


def test_help_lists_every_option():
    assert sorted(["url", *(name for names in OPTION_GROUPS.values() for name in names)]) == sorted(OPTION_SPECS)


def test_report_command_accepts_every_audit_option():
    flags = [f"--{name}=1" for name in AUDIT_OPTIONS]
    assert list(parse_report_arguments(["audit", *flags])[1]) == list(AUDIT_OPTIONS)


@pytest.mark.parametrize(
    ("argument", "expected_option"),
    [
        *((name, "folder") for name in (".", "./missing", "/srv/www", "../site", "public", "public/", "./example.com")),
        *((name, "url") for name in ("example.com", "//example.com", "localhost", "intranet", "https://a.test/")),
    ],
)
def test_positional_argument_is_classified_as_directory_or_url(argument, expected_option):
    for name in ("public", "example.com", "localhost"):
        Path(name).mkdir()
    assert list(parse_command_line(argument)) == [expected_option]


def test_repeated_flags_accumulate():
    options = parse_command_line("a.test --exclude /tag/ --exclude (?i)FEED --fail-on new,missing --fail-on too_long")
    assert [bool(re.search(options["exclude"], path)) for path in ("/tag/", "/feed", "/TAG/")] == [True, True, False]
    assert options["fail_on"] == ["new", "missing", "too_long"]


@pytest.mark.parametrize(
    ("command_line", "quiet"),
    [
        ("a.test --quiet", True),
        ("--quiet a.test", True),
        ("--quiet public", True),
        ("--quiet --out x a.test", True),
        ("--quiet no a.test", False),
        ("a.test --quiet=false", False),
        ("--no-quiet a.test", False),
    ],
)
def test_boolean_flag_needs_no_value(command_line, quiet):
    Path("public").mkdir()
    options = parse_command_line(command_line)
    assert options["quiet"] is quiet
    assert options.keys() & {"url", "folder"}


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("a.test --max-page 5", "Did you mean --max-pages"),
        ("a.test --auth=u:hunter22", "Unknown option --auth"),
        ("a.test u:hunter22@b.test", "one URL"),
        ("a.test --robots flase", "true or false"),
        ("a.test --accept one --accept two", "one file"),
    ],
)
def test_invalid_command_line_is_rejected_with_a_message(command_line, message):
    with pytest.raises(CannotAudit, match=message) as error:
        parse_command_line(command_line)
    assert "hunter22" not in str(error.value)


def test_flags_override_titlecrawl_toml_which_overrides_pyproject():
    Path("pyproject.toml").write_text('[project]\nname = "x"\n[tool.titlecrawl]\nmax-pages = 7\n')
    assert parse_command_line()["max_pages"] == 7
    Path("titlecrawl.toml").write_text('\ufefffolder = "public"\nexclude = ["a", "b"]\nquiet = true\nrate = 0.5\n')
    assert (
        parse_command_line().items() >= {"folder": str(Path("public").absolute()), "quiet": True, "rate": 0.5}.items()
    )
    options = parse_command_line("a.test --exclude c --no-quiet")
    assert (options["exclude"], options["quiet"], options.keys() & {"folder", "max_pages"}) == ("c", False, set())


def test_config_paths_are_relative_to_the_config_file():
    Path("site").mkdir()
    Path("site/audit.toml").write_text('folder = "public"')
    assert parse_command_line("--config site/audit.toml")["folder"] == str(Path("site/public").absolute())


def test_baseline_may_be_missing_when_it_is_first_saved():
    Path("titlecrawl.toml").write_text('baseline = "titles.json"')
    options = Options(**parse_command_line("--save-baseline titles.json"))
    assert AuditConfig.from_options(options).baseline is None
    with pytest.raises(CannotAudit, match="Cannot read the baseline"):
        AuditConfig.from_options(options.with_overrides({"save_baseline": "other.json"}))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('fail_in = "new"', "fail_in.*Did you mean fail_on"),
        ("fail_in = []", "fail_in"),
        ('max_pages = "many"', "max_pages must be"),
        ("max_pages = [1, 2]", "one value"),
        ("[gate]\nfail_on = 'new'", "gate is a table"),
        ("tool = 1", "must be a table"),
        ("max_pages = 1\nmax-pages = 2", "twice"),
        ('exclude = "\\d"', "single quotes"),
        ('url = "https://u:hunter22@a.test"', "secret"),
        ('redis = "redis://:hunter22@a.test"', "secret"),
        ('auth = "u:hunter22"', "secret"),
        ('cookies = "id=hunter22"', "secret"),
        ("[headers]\nX-Key = 'hunter22'", "secret"),
    ],
)
def test_config_error_names_the_file_and_key(content, message):
    Path("titlecrawl.toml").write_text(content)
    with pytest.raises(CannotAudit, match=f"titlecrawl.toml.*{message}") as error:
        parse_command_line()
    assert "hunter22" not in str(error.value)
