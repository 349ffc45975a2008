"""Words that tell a cookie or header that holds a credential from one that holds a preference."""

# A name with a word that ends in one of these holds a credential, even a short one: `PHPSESSID`, but not `sidebar`.
CREDENTIAL_WORD_SUFFIXES = (
    *("auth", "authorization", "csrf", "jwt", "key", "pass", "password", "secret"),
    *("sess", "session", "sessionid", "sid", "token", "xsrf"),
)

# Values that are flags, under any name.
FLAG_VALUES = ("true", "false", "null", "none", "deleted")

# Prefixes of the standard headers that describe the request, and so can hold the site's own host name or URL.
DESCRIPTIVE_HEADER_PREFIXES = ("accept", "forwarded", "host", "origin", "referer", "user-agent", "x-forwarded-")
