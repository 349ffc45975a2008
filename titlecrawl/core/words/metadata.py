"""Names in a page's meta tags and structured data."""

DATE_META_NAMES = ("article:published_time", "datepublished", "date", "dc.date", "dcterms.created")
# schema.org types that describe the site, the author or a component of the page, and not the page's subject.
AUXILIARY_SCHEMA_TYPES = frozenset(
    ("WebSite", "Organization", "Person", "ImageObject", "BreadcrumbList", "SiteNavigationElement", "WPHeader")
)
