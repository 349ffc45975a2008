import pytest

from titlecrawl.core.urls.default_documents import (
    is_default_document,
    is_directory_alias,
    strip_default_document,
    strip_index_file,
)


@pytest.mark.parametrize(
    ("name", "is_default", "is_alias", "is_static_alias"),
    [
        ("index.html", True, True, True),
        ("Default.ASPX", True, True, False),
        ("index", True, False, True),
        ("index.xml", True, False, False),
        ("default", False, False, False),
        ("myindex.html", False, False, False),
        ("index.de.html", False, False, False),
        ("", False, False, False),
    ],
)
def test_names_are_classified(name, is_default, is_alias, is_static_alias):
    assert is_default_document(name) is is_default
    assert is_directory_alias(name, is_static_host=False) is is_alias
    assert is_directory_alias(name, is_static_host=True) is is_static_alias


@pytest.mark.parametrize(
    ("path", "without_default", "without_index_file"),
    [
        ("/docs/index.html", "/docs/", "/docs/"),
        ("/index.php", "/", "/index.php"),
        ("/myindex.html", "/myindex.html", "/myindex.html"),
        ("/index.php/oak", "/index.php/oak", "/index.php/oak"),
    ],
)
def test_only_a_whole_last_segment_is_stripped(path, without_default, without_index_file):
    assert (strip_default_document(path), strip_index_file(path)) == (without_default, without_index_file)
