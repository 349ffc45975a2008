"""Search Console's export, in its languages, number formats and zip archive."""

import random
import zipfile

import pytest

from titlecrawl.core import table_files
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.input_files import read_url_list
from titlecrawl.core.traffic_file import read_traffic

URL = "https://example.com/desk"
HEADER = "Top pages,Clicks,Impressions,CTR,Position"


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(text):
        (tmp_path / "Pages.csv").write_text(text)
        return read_traffic(str(tmp_path / "Pages.csv"))

    return write_and_read


@pytest.fixture
def archive_path(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Filter.csv", f"Filter,Wert\nSeite,{URL}\n" + "Datum,Letzte 3 Monate\n" * 100)
        archive.writestr("Suchanfragen.csv", f"Anfragen,Klicks,Impressionen,CTR,Position\n{URL},1,1,100%,1\n")
        archive.writestr("Seiten.csv", f"Seiten,Klicks,Impressionen,CTR,Position\n{URL},7,70,10%,1\n{URL}/2,0,5,0%,9\n")
    return str(tmp_path / "export.zip")


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n{URL}#reviews,1204,30100,4%,3.1\n",
        f'{HEADER}\n{URL},"1,204","30,100.00",4%,3.1\n',
        f"Pages les plus populaires;Clics;Impressions;CTR;Position\n{URL};1\u202f204;30\xa0100;4,0 %;3,1\n",
        f"上位のページ,クリック数,表示回数,CTR,掲載順位\n{URL},1204,30100,4%,3.1\n",
        f"Suosituimmat sivut,Klikkaukset,Näyttökerrat,CTR,Sijainti\n{URL},1204,30100,0.04,3.1\n",
        f"Sayfalar;Tıklamalar;Gösterimler;TO;Pozisyon\n{URL};1.204;30.100;%4;3,1\n",
        f"Page,Click-through rate,Impressions,Clicks\n{URL},4%,30100,1204\n",
        f"Page,Last 28 days Clicks,Previous 28 days Clicks,Last 28 days Impressions,Previous 28 days Impressions\n"
        f"{URL},1204,9,30100,99\n",
        f"Sayfalar,T1,T2,G1,G2,TO1,TO2,P1,P2\n{URL},1204,9,30100,90,4%,10%,3,4\n",
    ],
)
def test_counts_are_read_in_any_language_and_layout(read_text, text):
    assert read_text(text) == [(URL, 1204, 30100)]


@pytest.mark.parametrize("separator", ["", ",", ".", " ", "\xa0", "’"])
def test_any_thousands_separator_gives_the_same_count(read_text, separator):
    rng = random.Random(separator)
    counts = [rng.randrange(10 ** rng.randint(1, 11)) for _ in range(100)]
    lines = (f"{URL}/{index}\t{count:_}\t0".replace("_", separator) for index, count in enumerate(counts))
    assert [row.clicks for row in read_text("URL\tClicks\tImpressions\n" + "\n".join(lines))] == counts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{URL}\n", "no Clicks column"),
        (f"Page,Sessions,Users,Bounce rate,Time\n{URL},50,40,61%,3\n", "no Clicks column"),
        (f"Page,Clicks\n{URL},5\n", "no Impressions column"),
        (f"{HEADER}\n{URL},1.2K,9,1%,1\n", "Row 2 .*'1.2K' under Clicks"),
        (f"{HEADER}\n{URL},1,204,30100,4%,1\n", "Row 2 .* more cells"),
    ],
)
def test_unusable_export_is_rejected(read_text, text, message):
    with pytest.raises(CannotAudit, match=message):
        read_text(text)


def test_zip_member_with_the_most_urls_is_read(archive_path):
    assert read_traffic(archive_path) == [(URL, 7, 70), (f"{URL}/2", 0, 5)]
    assert read_url_list(archive_path) == [URL, f"{URL}/2"]


def test_zip_is_limited_by_its_uncompressed_size(archive_path, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_FILE_BYTES", 2000)
    with pytest.raises(CannotAudit, match="when uncompressed"):
        read_traffic(archive_path)
