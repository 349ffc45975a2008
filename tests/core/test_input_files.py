"""The files of the `urls` and `accept` options."""

import csv
import io
import random

import pytest

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.input_files import read_accepted_titles, read_url_list

FIRST_URL, SECOND_URL = "https://a.test/one", "https://a.test/two?x=1,2"


@pytest.fixture
def write_file(tmp_path):
    def write_content(content):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / "file")

    return write_content


@pytest.mark.parametrize(
    "content",
    [
        f"{FIRST_URL}\n\n  {SECOND_URL}  \n{FIRST_URL}",
        f"a.test/one\r{SECOND_URL}\r",
        f"\ufeffExport of 3 May\r\n\r\nClicks;Top pages\r\n3,5;{FIRST_URL}\r\n1;{SECOND_URL}\r\n",
        f'Top pages,Clicks\n{FIRST_URL},3\n"{SECOND_URL}",1\n,\n',
        f"Source\tAddress\nhttps://a.test/\t{FIRST_URL}\nhttps://a.test/\t{SECOND_URL}\n".encode("utf-16"),
        f"Address;Title\n{FIRST_URL};Café\n{SECOND_URL};Crème\n".encode("cp1252"),
        f'"Address","Content Type"\n"{FIRST_URL}","text/html; charset=UTF-8"\n'
        f'"{SECOND_URL}","text/html; charset=UTF-8"\n',
        f'Property,https://a.test/\n\nURL,Clicks\n{FIRST_URL},3\n"{SECOND_URL}"\n',
        f"sep=;\nSeite;Klicks\n{FIRST_URL};3\n{SECOND_URL};1\n",
        f"# was https://a.test/old\nURL\n<{FIRST_URL}>\n{SECOND_URL}\n",
        f"{FIRST_URL}\tA title\n{SECOND_URL}\tAnother, longer\n",
    ],
)
def test_url_list_is_read_in_every_format(write_file, content):
    assert read_url_list(write_file(content)) == [FIRST_URL, SECOND_URL]


def generate_export(rng):
    """Return a random table in the style of an SEO tool, and the URLs that it lists."""
    words = ["boots", "a,b", "x;y", "p|q", "o'neil", "12", "(new)"]
    titles = ["Shoes | Shop", '12" pizza', "Men's, women's; all", '"Best" boots', "Two\nlines"]
    queries = ["", "", "?ids=1,2,3", "?next=https://b.test/"]
    size = rng.choice([1, 2, 3, 20, 400])
    listed_urls = [f"https://a.test/{rng.choice(words)}/{n}{rng.choice(queries)}" for n in range(size)]
    header, row = rng.choice(
        [
            ("Top pages,Clicks,Impressions,CTR,Position", lambda url: [url, 12, 3400, "4.5%", rng.random()]),
            ("Die häufigsten Seiten,Klicks,CTR", lambda url: [url, rng.randrange(99), "4,5 %"]),
            (
                "Address,Content Type,Title 1,Canonical",
                lambda url: [url, "text/html; charset=UTF-8", rng.choice(titles), FIRST_URL],
            ),
            ("No.,First Parent URL,URL,Title", lambda url: [1, FIRST_URL, url, rng.choice(titles)]),
        ]
    )
    rows = [*rng.choice([[], [["Internal - All"]]]), header.split(","), *map(row, listed_urls)]
    if size > 2 and rows[-2][0] in listed_urls:
        del rows[-2][rng.randint(1, 3) :]
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(file, delimiter=rng.choice(",;\t"), quoting=quoting).writerows(rows)
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), listed_urls


def test_every_url_of_an_seo_export_is_read(write_file):
    for seed in range(120):
        content, listed_urls = generate_export(random.Random(seed))
        assert read_url_list(write_file(content)) == [urls.resolve_url(url) for url in listed_urls], seed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no URL"),
        (f"{FIRST_URL}\n/two\n", "Row 2"),
        (b"PK\x03\x04\0\0\xff", "not .*text"),
        (f"{FIRST_URL}, {FIRST_URL}/2, {FIRST_URL}/3\n", "Row 1 .* (several URLs|text after the URL)"),
        (f"{FIRST_URL}\n{FIRST_URL}/2 # check\n", "Row 2 .* text after the URL"),
        (f"{FIRST_URL}\n2. {FIRST_URL}/2\n", "Row 2 .* not alone"),
        (f"{FIRST_URL}\nhtps:/a.test/two\n", "Row 2"),
        (f'No.\tURL\tTitle\n1\t{FIRST_URL}\t"Best\n2\t{FIRST_URL}/2\t12" pizza\n', "Row 2 .* quote"),
        (f"URL,Old URL\n{FIRST_URL},\n,{FIRST_URL}/2\n", "Row 3 .* URL column"),
        (f"URL,Clicks\n{FIRST_URL},3\n{SECOND_URL},1\n", "Row 3 .* truncated"),
        (f"{FIRST_URL},Boots\n{FIRST_URL}/2,Hats\n", "Add a header"),
    ],
)
def test_ambiguous_url_list_is_rejected(write_file, content, message):
    with pytest.raises(CannotAudit, match=message):
        read_url_list(write_file(content))


@pytest.mark.parametrize(
    "content",
    [
        'Café, "noir"',
        '\ufeff CAFÉ,  "noir" \r\n\r\n',
        '"Café, ""noir""";;'.encode("utf-16"),
        'Title\nCafé, "noir"\n',
        f'Address,Title 1,Occurrences\n{FIRST_URL},"Café, ""noir""",2\n',
        'Agreed on 3 May\n\nWhy;Titel\nlegal;Café, "noir"\n'.encode("cp1252"),
    ],
)
def test_accepted_titles_are_read_in_every_format(write_file, content):
    (keys,) = read_accepted_titles(write_file(content)).values()
    assert 'café, "noir"' in keys


@pytest.mark.parametrize(
    "content", ["Address,Name\nhttps://a.test/,Boots", "Export\n\nH1;URL\n;\nBoots;http://a.test/"]
)
def test_an_accept_table_with_no_titles_is_refused(write_file, content):
    with pytest.raises(CannotAudit, match="no column headed Title"):
        read_accepted_titles(write_file(content))


def test_a_title_that_looks_like_a_header_is_still_a_title(write_file):
    titles = ["Page Title | Shop", "Boots | Shop", "Title"]
    assert list(read_accepted_titles(write_file("\n".join(titles)))) == titles
