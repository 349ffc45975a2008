// Renders the content of each collapsible section.

const MAX_EXPANDED_ROW_COUNT = 3; // a list with at most this many rows starts expanded
const MAX_LISTED_DUPLICATE_COUNT = 5;

const { labels } = audit;
const URL_COLUMN = { name: "Address", getValue: (url) => url };
const TITLE_COLUMN = { name: "Title", getValue: (url) => url.page?.title };

function renderEdit({ fix, target }) {
  const targetElement = target?.reference ? createLink(target) : createText(target);
  return createElement("div.edit", createBadge(labels.actions[fix.action]), " ", targetElement || (fix.action === "retitle" && createElement("i", "to be written")));
}

const formatOmittedPages = (count) => count > 0 && `and ${formatCount(count, "other page")}`;

// Renders `urls`, followed by the number of the `total` pages that are not among them.
function renderPageSample(urls, total) {
  const note = formatOmittedPages(total - urls.length);
  return [...createLinkList(urls), note && createElement("div.note", note)];
}

// Returns the "Linked from" column, for the `inlinks` and `inlinkCount` that `getSource` returns for a URL.
function createInlinksColumn(getSource) {
  const noInlinksText = audit.hasFullCoverage ? "Not linked from any page" : "Not linked from any page that was crawled";
  return {
    name: "Linked from",
    getValue(url) {
      const { inlinks, inlinkCount } = getSource(url);
      return inlinkCount ? [...inlinks, formatOmittedPages(inlinkCount - inlinks.length)].filter(Boolean) : noInlinksText;
    },
    render: (url) => (getSource(url).inlinkCount ? renderPageSample(getSource(url).inlinks, getSource(url).inlinkCount) : noInlinksText),
  };
}

const UNCHECKED_INLINKS_COLUMN = createInlinksColumn((url) => url.unchecked);
const ORPHAN_INLINKS_COLUMN = createInlinksColumn((url) => url.orphan);

function renderGroup(group, open) {
  const hasChanged = group.change && group.change !== "unchanged";
  const summary = [
    createElement("span.name", createText(group.title)),
    hasChanged && createBadge(labels.changes[group.change], group.change),
    group.accepted && createBadge("accepted"),
    createElement("span.cause", labels.causes[group.cause]),
    createElement("span.count", [formatCount(group.size, "page"), group.traffic].filter(Boolean).join(", ")),
  ];
  const renderContent = () => [
    !group.isBaselineOnly && renderSearchPreview(group),
    ...group.subgroups.flatMap((subgroup) => renderSubgroup(group, subgroup)),
    ...renderPageChanges(group),
  ];
  return createCollapsible(".group", summary, renderContent, open);
}

function renderSearchPreview({ preferredUrl, urls, title, truncatedTitle }) {
  const url = preferredUrl ?? urls[0]; // no URL is preferred if every page has an edit
  const breadcrumb = formatUrl(getAbsoluteUrl(url)).split("://")[1].replace(/\/$/, "").replaceAll("/", " › ");
  return createElement(
    "figure.search-preview",
    createElement("figcaption", "Search result preview"),
    createElement("cite", breadcrumb),
    createElement("span", createText(truncatedTitle ?? title)),
    createElement("small", createText(url.page?.description)),
  );
}

function renderSubgroup(group, subgroup) {
  const hasRetitle = subgroup.urls.some((url) => url.edits.some((edit) => edit.fix.action === "retitle"));
  // A page shows its edits in every subgroup that lists it. An accepted group has none.
  const editColumn = {
    name: "Edit",
    getValue: (url) => url.edits.map((edit) => edit.fix.action),
    render: (url) => (url.edits.length ? url.edits.map(renderEdit) : createBadge("keep", "status-success")),
  };
  const columns = [URL_COLUMN, hasRetitle && { name: "H1", getValue: (url) => url.page?.h1 }, !group.accepted && editColumn].filter(Boolean);
  const exportOnlyColumns = [{ name: "To", getValue: (url) => url.edits.map((edit) => edit.target) }, TITLE_COLUMN];
  return [
    group.subgroups.length > 1 && createElement("h4", `${labels.causes[subgroup.cause]}: ${formatCount(subgroup.size, "page")}`),
    createDescriptionList([["Evidence", subgroup.evidence], ["Fix", group.accepted ? "None, because this group is accepted." : subgroup.fix]]),
    ...createTable(subgroup.urls, columns, { total: subgroup.size, file: "duplicates.csv", downloadName: `group-${group.id}`, exportOnlyColumns }),
  ];
}

// Lists the pages that left or joined a group. A group that exists only in the baseline lists all its pages.
function renderPageChanges({ id, isBaselineOnly, urls, size, change, pageChanges = new Map() }) {
  const describeUnchanged = (url) => (url.unchecked ? `was not crawled: ${url.unchecked.reason}` : url.page ? "is unchanged" : "was not crawled");
  const describeChange = (url) => pageChanges.get(url)?.change ?? describeUnchanged(url);
  const getRegression = (url) => pageChanges.get(url)?.regression;
  const columns = [
    URL_COLUMN,
    {
      name: "Change",
      getValue: (url) => [describeChange(url), getRegression(url)].filter(Boolean).join("; "),
      render: (url) => [describeChange(url), " ", getRegression(url) && createBadge(getRegression(url), "status-error")],
    },
    { name: "Current title", getValue: (url) => (pageChanges.has(url) ? pageChanges.get(url).currentTitle : url.page?.title) },
  ];
  const rows = [...new Set([...pageChanges.keys(), ...(isBaselineOnly ? urls : [])])];
  const options = { total: isBaselineOnly ? Math.max(size, rows.length) : rows.length, file: "changes.csv", downloadName: `${change}-${id}` };
  return [!isBaselineOnly && rows.length > 0 && createElement("h4", "Changes since the baseline"), ...createTable(rows, columns, options)];
}

// A URL with no data is a file or is out of scope, unless the report is truncated.
function renderStatusBadge({ page, group, edits, unchecked, alias, redirect, expected }) {
  if (unchecked) return createBadge(unchecked.reason, "status-warning");
  if (page?.groupId) return group?.accepted ? createBadge("accepted duplicate") : createBadge("duplicate title", "status-error");
  if (edits.length) return createBadge("needs an edit", "status-error");
  if (expected) return createBadge("expected duplicate");
  if (!page) return createBadge(alias ? "alias" : redirect ? "redirects" : audit.isTruncated ? "details omitted" : "not audited");
  if (page.nonIndexableReason) return createBadge("non-indexable");
  if (!page.title) return createBadge("missing title", "status-error");
  return audit.hasFullCoverage && !audit.isTruncated ? createBadge("no duplicate", "status-success") : createBadge("no duplicate among the pages crawled");
}

function renderDuplicatesOf(url) {
  if (!url.group) return "Other pages, which duplicates.csv lists";
  const duplicates = url.group.urls.slice(0, MAX_LISTED_DUPLICATE_COUNT + 1).filter((otherUrl) => otherUrl !== url).slice(0, MAX_LISTED_DUPLICATE_COUNT);
  return renderPageSample(duplicates, url.group.size - 1);
}

function renderInlinksOf(url) {
  if (url.unchecked) return UNCHECKED_INLINKS_COLUMN.render(url);
  return url.orphan && ORPHAN_INLINKS_COLUMN.render(url);
}

// Returns the description list entries for `url`, which is not an alias or a redirect.
function describeFinalUrl(url) {
  const { page, edits, unchecked, expected } = url;
  const renderEditWithFix = (edit) => createElement("div", renderEdit(edit), createElement("div.note", `Fix ${edit.fix.rank}: ${edit.fix.instruction}`));
  return [
    ["Title", page?.title && [createText(page.title), createElement("span.note", ` (${formatNumber(page.width)} px)`)]],
    ["H1", createText(page?.h1)],
    ["Non-indexable", page?.nonIndexableReason],
    ["Same title as", page?.groupId && renderDuplicatesOf(url)],
    ["Edit", edits.length > 0 && edits.map(renderEditWithFix)],
    ["Your new title", url.newTitle && createText(url.newTitle.title)],
    ["Expected duplicate", expected?.evidence],
    ["Title issues", page?.checks && page.checks.split(" ").map((name) => labels.checks[name]).join("; ")],
    ["Not audited", unchecked && [unchecked.reason, unchecked.detail].filter(Boolean).join(": ")],
    ["Linked from", renderInlinksOf(url)],
    ["Found on", page?.depth && page.foundOn && createLink(page.foundOn)],
    ["Crawl depth", page?.depth === null ? "Not reachable by links from the start URL" : page?.depth && `${formatCount(page.depth, "link")} from the start URL`],
    ["Details", !page && !unchecked && audit.isTruncated && "This report is truncated. Look the URL up in pages.csv and actions.csv."],
  ];
}

// Renders all the audit data of one URL, as a search result. An alias or a redirect also shows its target's data.
function renderUrl(url, open) {
  const { alias, redirect } = url;
  const finalUrl = getFinalUrl(url);
  const renderContent = () => createDescriptionList([
    ["Address", createLink(url)],
    ["Same page as", alias && [createLink(alias.sameAs), ` (${alias.rule})`]],
    ["Redirects to", redirect && createLink(redirect)],
    ["Final URL", ![url, alias?.sameAs, redirect].includes(finalUrl) && createLink(finalUrl)],
    ...describeFinalUrl(finalUrl),
  ]);
  const badges = [...new Set([url, finalUrl])].map(renderStatusBadge);
  const summary = [createElement("span.name", createText(url.label)), createElement("span.cause", createText(finalUrl.page?.title)), ...badges];
  return createCollapsible(".url", summary, renderContent, open);
}

function renderUrlSets({ rows, total }, renderHeading, downloadName) {
  const renderUrlSet = (urlSet) => createCollapsible(
    "",
    [createElement("span.name.regular-weight", renderHeading(urlSet)), createElement("span.count", formatCount(urlSet.size, "page"))],
    () => createTable(urlSet.urls, [TITLE_COLUMN, URL_COLUMN], { total: urlSet.size, file: "report.json", downloadName }),
    rows.length <= MAX_EXPANDED_ROW_COUNT,
  );
  return createCollapsibleList(rows, renderUrlSet, { total, file: "report.json" });
}

const renderUrlList = ({ rows, total }, columns, downloadName) =>
  createTable(rows, [URL_COLUMN, ...columns], { total, file: "report.json", downloadName });

// Keyed by the data-view attribute of a <details> element. Each receives its data-key, its data-total and the element.
const VIEW_RENDERERS = {
  edits(fixId) {
    const fix = audit.fixes.get(fixId);
    const pageColumns = [URL_COLUMN, TITLE_COLUMN].map(({ name, getValue }) => ({ name, getValue: (edit) => getValue(edit.url) }));
    const targetColumns = ["noindex", "status"].includes(fix.action) ? [] : [{ name: "To", getValue: (edit) => edit.target }];
    const exportOnlyColumns = [{ name: "Action", getValue: () => fix.action }, { name: "Fix", getValue: () => fix.instruction }];
    const options = { total: fix.size, file: "actions.csv", downloadName: `fix-${fix.rank}`, exportOnlyColumns };
    return createTable(fix.edits, [...pageColumns, ...targetColumns], options);
  },
  // An empty `section` selects the pages of all sections that have no row of their own.
  issues(section, total, details) {
    const { check } = details.closest("[data-check]").dataset;
    const listedSections = Array.from(details.parentNode.querySelectorAll(".rollup"), (rollup) => rollup.dataset.key);
    const isInSection = ({ page }) => (section ? page.section === section : !listedSections.includes(page.section));
    const rows = audit.pages.filter((url) => url.page.checks && isInSection(url) && url.page.checks.split(" ").includes(check));
    const widthColumn = { name: "Width", getValue: (url) => `${url.page.width} px` };
    return createTable(rows, [URL_COLUMN, TITLE_COLUMN, widthColumn], { total, file: "issues.csv", downloadName: check });
  },
  editResults(status, total) {
    const columns = [
      { name: "Address", getValue: (row) => row.url },
      { name: "Action", getValue: (row) => labels.actions[row.action] },
      { name: "To", getValue: (row) => row.target },
      { name: "Actual", getValue: (row) => row.actual },
    ];
    return createTable(audit.getEditResults(status), columns, { total, file: "edit-results.csv", downloadName: `edits-${status}` });
  },
  pageChanges(kind, total) {
    const columns = [
      { name: "Address", getValue: (row) => row.url },
      { name: "Before", getValue: (row) => row.before },
      { name: "After", getValue: (row) => row.after },
    ];
    return createTable(audit.getPageChanges(kind), columns, { total, file: "page-changes.csv", downloadName: kind });
  },
  newTitles() {
    const columns = [
      URL_COLUMN,
      { ...TITLE_COLUMN, name: "Current title" },
      { name: "New title", getValue: (url) => url.newTitle.title },
      { name: "Width", getValue: (url) => `${url.newTitle.width} px` },
      { name: "Checks", getValue: (url) => url.newTitle.checks.map((name) => labels.checks[name]).join("; ") },
      { name: "Collides with", getValue: (url) => url.newTitle.collisions },
      { name: "Status", getValue: (url) => url.newTitle.status.replace("_url", " URL") },
    ];
    return createTable(audit.newTitles.rows, columns, { total: audit.newTitles.total, file: "new-titles.csv", downloadName: "new-titles" });
  },
  similar() {
    const renderHeading = ({ text: difference, urls }) => [createText(urls[0].page?.title), createElement("span.cause", ` The titles differ ${difference}.`)];
    return renderUrlSets(audit.similar, renderHeading, "similar");
  },
  fieldDuplicates: (field) => renderUrlSets(audit.fieldDuplicates[field], (urlSet) => createText(urlSet.text), field),
  unchecked(reason, total) {
    const rows = audit.unchecked.filter((url) => url.unchecked.reason === reason);
    const columns = [URL_COLUMN, { name: "Detail", getValue: (url) => url.unchecked.detail }, UNCHECKED_INLINKS_COLUMN];
    const exportOnlyColumns = [{ name: "Inlinks", getValue: (url) => String(url.unchecked.inlinkCount) }];
    const file = audit.uncheckedRowCounts[reason] === total ? "unchecked.csv" : "crawl.db"; // the CSV caps state-changing URLs
    return createTable(rows, columns, { total, file, downloadName: "not-crawled", exportOnlyColumns });
  },
  expected: () => renderUrlList(audit.expected, [TITLE_COLUMN, { name: "Reason", getValue: (url) => url.expected.evidence }], "expected"),
  aliases() {
    const sameAsColumn = { name: "Same as", getValue: (url) => url.alias.sameAs };
    const ruleColumn = { name: "Rule", getValue: ({ alias }) => `${alias.rule}${alias.verified ? "" : " (not verified)"}` };
    return renderUrlList(audit.aliases, [sameAsColumn, ruleColumn], "aliases");
  },
  orphans: () => renderUrlList(audit.orphans, [TITLE_COLUMN, ORPHAN_INLINKS_COLUMN], "orphan-pages"),
};
