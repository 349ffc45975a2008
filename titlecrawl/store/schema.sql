-- The schema of crawl.db; see docs/output.md. A change to a released format needs a new format version.
-- stored_names.py maps each field of a row type to its column, where their names differ.
-- migrations.py adds every table, column and index below that an older file lacks. A new column goes at the end of its
-- table, and is nullable or has a constant default.

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- metadata; values are JSON

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    state TEXT NOT NULL,                    -- a UrlState
    depth INTEGER NOT NULL,                 -- 1000000000 (UNLINKED_DEPTH) if unreachable by links from the start URL
    found_on TEXT,
    target TEXT,                            -- the redirect target, or the URL that an alias duplicates
    status INTEGER,
    detail TEXT,
    respelled INTEGER NOT NULL DEFAULT 0,   -- 1 if another URL variant was discovered first
    rule TEXT,                              -- the unverified normalization rules that map it to that variant
    hops INTEGER NOT NULL DEFAULT 0,        -- length of the redirect chain that ends here
    suspect TEXT,                           -- for this, chain and stale (redundant), see crawl/frontier/traps.py
    chain INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    family INTEGER,                         -- for a parameter variant: its id in url_patterns
    in_sitemap INTEGER NOT NULL DEFAULT 0,
    attempt INTEGER NOT NULL DEFAULT 0,     -- number of times it was requeued
    request TEXT,                           -- a spider subclass's request as JSON, until the URL is crawled
    fingerprint BLOB NOT NULL,
    form TEXT NOT NULL,                     -- clean URL (core/canonical.py); empty if equal to the canonical URL
    exact TEXT NOT NULL,                    -- exact URL; empty if equal to the clean URL
    rejected_by TEXT                        -- the filter that rejected it; see crawl/frontier/filters.py
);
CREATE INDEX spellings ON urls (fingerprint, form, exact);
CREATE INDEX queue ON urls (depth) WHERE state = 'queued';

-- The columns are documented in core/page.py.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,                 -- urls.id
    title TEXT, title_count INTEGER, title_in_head INTEGER, h1 TEXT, description TEXT, lang TEXT,
    canonical TEXT, canonical_fault TEXT, noindex INTEGER, nofollow INTEGER DEFAULT 0,
    alternates TEXT, previous_page TEXT, next_page TEXT, breadcrumb TEXT DEFAULT '', published TEXT,
    text_language TEXT, content INTEGER, outline INTEGER, text_length INTEGER,
    form_fields INTEGER DEFAULT 0, asks_password INTEGER, shows_media INTEGER DEFAULT 0, shows_query INTEGER DEFAULT 0,
    scripted INTEGER, script_files INTEGER DEFAULT 0, sets_title INTEGER DEFAULT 0, rendered INTEGER,
    content_version INTEGER DEFAULT 0, variant_alternates TEXT DEFAULT '', fills_content INTEGER DEFAULT 0,
    has_declared_search_box INTEGER DEFAULT 0,
    gate_form_hash INTEGER DEFAULT 0,
    invalid_alternates TEXT DEFAULT ''
);

-- The large fields of a page, in a separate table so that a scan of all titles does not read them.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    blocks BLOB NOT NULL,                   -- see core/blocks.py
    linked BLOB NOT NULL,                   -- the urls.id of each outlink, as little-endian 32-bit integers
    tracked_links TEXT NOT NULL,            -- links that only add tracking parameters to a known URL, one per line
    links TEXT,                             -- every link, one per line, with links=true
    title_sources TEXT                      -- see core/title_sources.py; null for a page crawled in format 1 or 2
);

-- The anchor texts of the inlinks of each URL. See store/anchor_texts.py.
CREATE TABLE anchor_texts (
    url TEXT NOT NULL, bucket INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (url, bucket)
) WITHOUT ROWID;

-- Search Console metrics for each URL.
CREATE TABLE traffic (url TEXT PRIMARY KEY, clicks INTEGER NOT NULL, impressions INTEGER NOT NULL);

-- Crawled pages whose depth decreased, until the decrease has been propagated to their outlinks.
CREATE TABLE fallen (id INTEGER PRIMARY KEY, depth INTEGER NOT NULL);
CREATE INDEX fallen_by_depth ON fallen (depth);

-- See crawl/frontier/sampling.py.
CREATE TABLE url_patterns (id INTEGER PRIMARY KEY, status TEXT NOT NULL);

-- External links of the first pages, kept while one of their hosts may still be the production origin.
CREATE TABLE outside_links (page_id INTEGER NOT NULL, url TEXT NOT NULL);

-- The state-changing URLs that a page links and that have no row in urls, one per line.
CREATE TABLE action_overflow (page_id INTEGER PRIMARY KEY, urls TEXT NOT NULL);

CREATE TABLE sitemaps (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    nesting INTEGER NOT NULL,
    guessed INTEGER NOT NULL,               -- 1 if neither robots.txt nor a sitemap index lists it
    status INTEGER,
    detail TEXT,                            -- why it was not parsed completely
    stand_in TEXT                           -- for an external sitemap: the same path on the crawled host, tried first
);
CREATE INDEX sitemap_queue ON sitemaps (id) WHERE state = 'queued';

-- The hreflang targets that a sitemap declares for a URL, one per line.
CREATE TABLE sitemap_alternates (fingerprint BLOB NOT NULL, targets TEXT NOT NULL);
CREATE INDEX alternates_of ON sitemap_alternates (fingerprint);
