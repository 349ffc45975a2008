import pytest
from scrapy.http import HtmlResponse

from titlecrawl.crawl.parsing.encoding import get_encoding

SENTENCES = {
    "cp1252": "Die Größe der Möbel ändert sich für jede Küche.",
    "cp1250": "Příliš žluťoučký kůň stojí před naším obchodem.",
    "cp1251": "В нашем магазине есть столы и стулья для кухни.",
    "koi8-u": "В нашем магазине есть столы и стулья для кухни.",
    "cp932": "当店では台所用の机と椅子を表示価格で販売しています。",
    "euc_jp": "当店では台所用の机と椅子を表示価格で販売しています。",
    "gbk": "我们的商店出售厨房用的桌子和椅子。",
    "cp949": "우리 가게에서는 주방용 식탁과 의자를 판매합니다.",
    "utf-8": "Café, стол, 椅子",
}


def build_response(body, **options):
    return HtmlResponse("http://example.com/", body=body, **options)


@pytest.mark.parametrize("paragraph_count", [2, 500])
@pytest.mark.parametrize("encoding", SENTENCES)
def test_undeclared_encoding_equals_scrapys(encoding, paragraph_count):
    html = f"<script>{'var a = 1; ' * 2000}</script>" + f'<p class="a">{SENTENCES[encoding]}</p>' * paragraph_count
    body = html.encode(encoding)
    assert get_encoding(build_response(body)) == build_response(body).encoding == encoding


def test_byte_after_the_sample_excludes_an_encoding():
    body = ("<p>Το κατάστημα έχει τραπέζια και καρέκλες.</p>" * 500 + "<p>Άνοιξη ― ‘νέα’</p>").encode("iso8859-7")
    assert get_encoding(build_response(body)) == build_response(body).encoding == "iso8859-7"


def test_invalid_byte_after_the_sample_excludes_utf8():
    body = "<p>café</p>".encode() * 2000 + b"<p>na\xefve</p>"
    assert get_encoding(build_response(body)) == build_response(body).encoding != "utf-8"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"", {}),
        (b"<p>ASCII</p>", {}),
        (b"<p>\xff\xfe</p>", {}),
        (b'<meta charset="koi8-r"><p>caf\xe9</p>', {}),
        (b'<meta charset="koi8-r"><p>caf\xe9</p>', {"Content-Type": "text/html; charset=cp1251"}),
        ("<p>café</p>".encode("utf-16"), {"Content-Type": "text/html; charset=cp1251"}),
    ],
)
def test_declarations_and_edge_cases_equal_scrapys(body, headers):
    assert get_encoding(build_response(body, headers=headers)) == build_response(body, headers=headers).encoding
