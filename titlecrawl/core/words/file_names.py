"""File names and extensions in URL paths. Each item is a regular expression."""

DEFAULT_DOCUMENT_STEMS = ("index", "default")
# The extensions with which servers list those stems in DirectoryIndex or its equivalent.
DEFAULT_DOCUMENT_EXTENSIONS = ("html?", "php3?", "aspx?", "cfm", "pl", "cgi", "txt", "shtml", "phtml", "jsp")
FRONT_CONTROLLER_STEMS = (*DEFAULT_DOCUMENT_STEMS, "main")

PAGE_EXTENSIONS = ("s?html?", "php", "aspx?", "jsp", "cfm", "cgi", "pl")
SCRIPT_EXTENSIONS = ("php", "aspx?", "ashx", "jsp", "cfm", "cgi", "pl", "js", "json", "do", "action")
NON_HTML_EXTENSIONS = (
    *("avif", "bmp", "gif", "heic", "ico", "jpe?g", "png", "psd", "svg", "tiff?", "webp"),
    *("aac", "avi", "flac", "flv", "m4[av]", "mkv", "mov", "mp[34]", "mpe?g", "og[agv]", "opus", "wav", "webm"),
    *("wm[av]", "7z", "apk", "bz2", "deb", "dmg", "exe", "gz", "iso", "msi", "rar", "rpm", "tar", "tgz", "whl"),
    *("xz", "zip", "zst", "eot", "otf", "ttf", "woff2?"),
    *("docx?", "epub", "od[gpst]", "pdf", "pp[st]x?", "rtf", "xlsx?", "csv", "json"),
)
