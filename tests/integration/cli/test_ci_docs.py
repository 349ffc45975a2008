"""The examples in docs/ci.md."""

import re

import pytest

from tests.support.commands import find_code_blocks, run_shell_command
from tests.support.server import build_page


@pytest.fixture
def blog(project):
    return project.write_site(
        {"index.html": build_page("Home"), **{f"{name}.html": build_page("Old", body=name) for name in "ab"}}
    )


def test_shell_examples_exit_with_the_documented_codes(blog):
    assert [
        run_shell_command(blog.path, line) for block in find_code_blocks("ci.md", "sh") for line in block.splitlines()
    ] == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("block_index", "output_file"), [(0, "step.md"), (1, "audit/junit.xml")], ids=["GitHub", "GitLab"]
)
def test_ci_examples_fail_on_a_new_duplicate_and_report_it(blog, block_index, output_file):
    run_shell_command(blog.path, find_code_blocks("ci.md", "sh")[1].splitlines()[0])
    blog.write_site({f"{name}.html": build_page("Fresh", body=name) for name in "cd"})
    audit_command, *later_commands = re.findall(
        r"(?:run:|-) ((?:titlecrawl|cat) .*)", find_code_blocks("ci.md", "yaml")[block_index]
    )
    assert [run_shell_command(blog.path, command) for command in (audit_command, *later_commands)] == [1] + [0] * len(
        later_commands
    )
    assert "Fresh" in (blog.path / output_file).read_text()


def test_config_example_needs_no_flags(blog):
    (blog.path / "titlecrawl.toml").write_text(find_code_blocks("ci.md", "toml")[0])
    blog.run("--fail-on", "none", "--save-baseline", "titles-baseline.json")
    assert blog.write_site({"v1/index.html": build_page("Home", body="Earlier")}).run().returncode == 0
    assert blog.write_site({"bare.html": build_page(None)}).run().returncode == 1


def test_pytest_example_fails_on_a_duplicate(blog, monkeypatch):
    monkeypatch.chdir(blog.path)
    namespace = {}
    exec(find_code_blocks("ci.md", "python")[0], namespace)
    with pytest.raises(AssertionError):
        namespace["test_no_two_pages_share_a_title"]()
    blog.write_site({"b.html": build_page("New")})
    namespace["test_no_two_pages_share_a_title"]()
