"""Column headers in the CSV exports of SEO tools and spreadsheets. Each regex matches a whole header."""

URL_HEADER_REGEX = r"(?:top |landing |page |full )?(?:add?ress(?:es?)?|urls?|pages?|loc)$"
TITLE_HEADER_REGEX = r"(?:page|accepted|meta|seo)?[ _]?(?:titles?|titel|titre|t[ií]tulo)(?: 1| tag)?$"
NEW_TITLE_HEADER_REGEX = (
    r"(?:new|proposed|suggested|recommended|revised|updated|optimi[sz]ed|neuer|nouveau|nuevo|novo|nuovo|nieuwe)"
    rf"[ _-]*(?:{TITLE_HEADER_REGEX}|titolo$)|(?:title|titel|titre|t[ií]tulo)[ _-]*\(?(?:new|neu|proposed|nuevo)\)?$"
)

# Search Console's metrics. In a comparison, the header also names a period.
CLICKS_HEADER_REGEX = r".*(?:(?<![^\W_])(?:[ck]li[ck]{1,2}s?|cliques|kliknięcia|клики)(?![^\W_]|.through)|クリック数)"
IMPRESSIONS_HEADER_REGEX = r".*(?:impress?i[oó]n|impressões|vertoningen|wyświetlenia|показы|表示回数)"
CTR_HEADER_REGEX = r".*\bCTR\b"
