"""The words by which a URL names a language, a region or a version."""

LANGUAGE_CODES = frozenset(
    """af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id is it ja ka kk km kn
    ko lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk ur uz vi
    zh""".split()  # noqa: SIM905
)
AMBIGUOUS_LANGUAGE_CODES = frozenset(("uk", "ca", "be"))  # these name a country as often
REGION_NAMES = frozenset(
    """ae at au br ch cl cn co cz dk eu gb gr hk ie il in jp kr lu mx nz pe ph sa se sg tw ua us vn za
    intl international global africa americas apac asia emea europe latam oceania
    argentina australia austria belgium brazil canada chile china colombia denmark deutschland england espana finland
    france germany india indonesia ireland italia italy japan korea mexico netherlands norway poland portugal scotland
    singapore spain sweden switzerland turkey usa wales""".split()  # noqa: SIM905
)

# Names that follow the newest item of a series, the most stable first.
CURRENT_VERSION_NAMES = ("stable", "current", "latest")
DEVELOPMENT_VERSION_NAMES = tuple(
    "dev devel develop development edge main master next nightly snapshot trunk unstable".split()  # noqa: SIM905
)
PRERELEASE_SUFFIXES = ("alpha", "beta", "dev", "pre", "preview", "rc", "snapshot")
