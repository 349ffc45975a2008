"""The table of the `new_titles` option."""

import csv
import io
import random

import pytest

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.new_titles_file import read_new_titles
from titlecrawl.core.text import escape_for_spreadsheet

URL = "https://example.com/desk"


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(text):
        (tmp_path / "titles.csv").write_text(text)
        return {row.url: row.title for row in read_new_titles(str(tmp_path / "titles.csv"))}

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        f"URL,Title\n{URL},Desk | Oak | Shop\n{URL},Desk | Oak | Shop\n{URL}/2,\n",
        f'Title 1;Address;New Title\nOld;{URL};"Desk |\n Oak | Shop "\n',
        f"Address,Action,To,Title 1,New Title Pixel Width\n{URL},retitle,Desk | Oak | Shop,Old,99\n"
        f"{URL}/2,redirect,{URL},Old,\n{URL}/3,noindex,,Old,\n",
    ],
)
def test_title_column_is_found(read_text, text):
    assert read_text(text) == {URL: "Desk | Oak | Shop"}


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_punctuation_in_titles_survives_a_spreadsheet(read_text, delimiter):
    words = ["Oak", "|", "|", "desk,", "a;b", '27"', "'90s", "<b>", "=1", "–", "café", "#1", "example.com"]
    for seed in range(40):
        rng, output = random.Random(seed), io.StringIO()
        titles = {f"{URL}/{index}": " ".join(rng.choices(words, k=5)) for index in range(rng.randint(1, 4))}
        rows = [(url, escape_for_spreadsheet(title)) for url, title in titles.items()]
        csv.writer(output, delimiter=delimiter).writerows([("URL", "Title"), *rows])
        assert read_text(output.getvalue()) == titles, seed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"URL,Title\n{URL},One\n\n{URL}#top,Two\n", "Rows 2 and 4 "),
        (f"URL,Notes\n{URL},One\n", "no title column"),
        (f"URL,New Title,Proposed Title\n{URL},One,Two\n", "several title columns"),
        (f"URL,Title,New Title\n{URL},One,\n", "no title in its column New Title"),
        (f"URL,Title\n{URL},Desks, chairs\n{URL}/2,Beds\n", "Row 2 .* more cells"),
        (f"URL,Title\n{URL},Desks\nchairs,Chairs\n", "Row 3 .* no URL"),
    ],
)
def test_ambiguous_table_is_rejected(read_text, text, message):
    with pytest.raises(CannotAudit, match=message):
        read_text(text)
