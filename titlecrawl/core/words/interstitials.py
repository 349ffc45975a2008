"""Regular expressions for the lower-case titles and headings of bot checks and maintenance notices.

A match never makes a page an interstitial. It classifies a short page that several unrelated URLs return.
"""

# Matched at the start of a title. Vendors do not translate most of these.
BOT_CHECK_TITLES = (
    r"just a moment",
    r"one moment,? please",
    r"attention required",
    r"checking your browser",
    r"access (?:to this page has been )?denied",
    r"are you (?:a )?(?:human|robot)",
    r"(?:please )?verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?human",
    r"(?:human|bot) verification",
    r"robot check",
    r"(?:vercel )?security check(?:point)?",
    r"pardon our interruption",
    r"ddos-guard",
    r"request (?:rejected|blocked)",
    r"you have been blocked",
    r"making sure you're not a bot",
    r"client challenge",
    r"(?:radware (?:bot manager )?)?captcha(?: page)?",
    r"sucuri website firewall",
)

MAINTENANCE_PHRASES = (
    r"(?:down|closed|offline|unavailable) for (?:\w+ )?maintenance",
    r"(?:under|undergoing|scheduled) maintenance",
    r"maintenance (?:mode|in progress)",
    r"(?:be|are|we.re) (?:right )?back (?:soon|shortly)",
    r"be right back",
    r"temporarily (?:unavailable|offline|down)",
    r"service unavailable",
    r"site is (?:down|offline)",
    r"wartungs(?:arbeiten|modus)",
    r"en maintenance",
    r"en mantenimiento",
    r"in manutenzione",
    r"em manutenção",
    r"in onderhoud",
)
