// Entry point: sets up the collapsible sections, the search, the filters and printing.

const MAX_PRINTED_ROW_COUNT = 200;
const getById = (id) => document.getElementById(id);
const form = document.querySelector(".filters");

// Returns the `fix` or `change` of the followed a[data-filter]. It is the history entry's state, so Back clears it.
const getLinkFilter = () => history.state ?? {};

function describeResults(filters, groups, matches) {
  const hasAllGroups = audit.groups.length === audit.groupCount;
  const counts = formatCount(groups.length, "group") + (matches ? ` and ${formatCount(matches.urls.length, "URL")}` : "");
  const truncationNote = (matches ? audit.isTruncated : !hasAllGroups) ? " This report is truncated, so the CSV files may have more." : "";
  if (!matches?.isMissing) return `Filter: ${filters.join(", ")}. Found ${counts}.${truncationNote}`;
  const verdict = audit.isTruncated ? "This URL is not in this report, which is truncated. Look it up in pages.csv." : "This URL is not in the audit.";
  return `Filter: ${filters.join(", ")}. ${verdict}${matches.urls.length ? ` Found ${counts} with that text.` : ""}`;
}

function renderResults() {
  const query = getById("search").value.trim();
  const cause = form.querySelector("[name=cause]:checked")?.value;
  const matches = query && searchAudit(query);
  const { fix, change } = getLinkFilter();
  const groups = (matches?.groups ?? (change ? audit.groups.concat(audit.baselineGroups) : audit.groups)).filter((group) =>
    (!cause || group.subgroups.some((subgroup) => subgroup.cause === cause)) &&
    (!fix || group.fixes.includes(fix)) &&
    (!change || group.change === change));
  const filters = [
    query && `search “${query.split(" ").map(formatUrl).join(" ")}”`,
    labels.causes[cause],
    fix && `fix ${audit.fixes.get(fix)?.rank}`,
    labels.changes[change],
  ].filter(Boolean);
  getById("filter-summary").textContent = filters.length ? describeResults(filters, groups, matches) : "";
  getById("clear-filters").hidden = !filters.length;

  const isExpanded = (group) => group === groups[0] || (filters.length > 0 && groups.length <= MAX_EXPANDED_ROW_COUNT);
  const total = filters.length ? groups.length : audit.groupCount;
  const renderGroupRow = (group) => renderGroup(group, isExpanded(group));
  const renderUrlRow = (url) => renderUrl(url, url === matches.exactMatch || matches.urls.length === 1);
  getById("group-results").replaceChildren(...createCollapsibleList(groups, renderGroupRow, { total, file: "duplicates.csv" }));
  getById("url-results").replaceChildren(...(matches ? createCollapsibleList(matches.urls, renderUrlRow) : []));
  // An exact match is listed before the groups.
  getById("group-results")[matches?.exactMatch ? "before" : "after"](getById("url-results"));
}

function applyLinkFilter(filter) {
  form.reset();
  history.pushState(filter, "", "#groups");
  renderResults();
}

function renderCauseFilters() {
  const groupCounts = new Map();
  for (const { subgroups } of audit.groups) {
    for (const cause of new Set(subgroups.map((subgroup) => subgroup.cause))) groupCounts.set(cause, (groupCounts.get(cause) ?? 0) + 1);
  }
  const createOption = (value, ...label) => {
    const radio = Object.assign(createElement("input"), { type: "radio", name: "cause", value, defaultChecked: !value });
    return createElement("label", radio, createElement("span", label));
  };
  const options = [...groupCounts]
    .sort(([, count], [, otherCount]) => otherCount - count)
    .map(([cause, count]) => createOption(cause, `${labels.causes[cause]} `, createElement("small", formatCount(count, "group"))));
  if (options.length > 1) getById("causes").append(createOption("", "All"), ...options);
}

for (const details of document.querySelectorAll("[data-view]")) {
  const { view, key, total } = details.dataset;
  pendingRenderers.set(details, () => VIEW_RENDERERS[view](key, Number(total), details));
  if (details.open) renderPendingContent(details);
}
document.addEventListener("toggle", (event) => renderPendingContent(event.target), true);

for (const anchor of document.querySelectorAll("a[data-filter]")) {
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    const { filter, value } = anchor.dataset;
    applyLinkFilter(filter ? { [filter]: value } : null);
    getById("groups").scrollIntoView();
  });
}
getById("clear-filters").addEventListener("click", () => {
  applyLinkFilter(null);
  getById("search").focus();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", (event) => {
  // A search covers the whole report, so it replaces the other filters.
  if (history.state) history.pushState(null, "");
  if (event.target.id === "search") for (const radio of form.querySelectorAll("[name=cause]")) radio.checked = radio.defaultChecked;
  renderResults();
});
addEventListener("popstate", () => {
  if (history.state) form.reset();
  renderResults();
});

// Printing expands the groups, fixes, warnings and checks. A list that the user has opened prints every row.
let expandedForPrint = [];
addEventListener("beforeprint", () => {
  document.querySelectorAll("details[open]").forEach(renderPendingContent);
  for (const pagination of document.querySelectorAll(".pagination")) {
    if (pagination.closest("details:not([open])")) continue;
    const isOpenedByUser = pagination.closest("details")?.matches(":not(.auto-expanded)");
    pagination.dispatchEvent(new CustomEvent("showrows", { detail: isOpenedByUser ? Infinity : MAX_PRINTED_ROW_COUNT }));
  }
  expandedForPrint = [...document.querySelectorAll(":is(.group, .more-fixes, .warning, [data-check]):is(details):not([open])")];
  for (const details of expandedForPrint) renderPendingContent(Object.assign(details, { open: true }));
});
addEventListener("afterprint", () => {
  for (const details of expandedForPrint) details.open = false;
});

renderCauseFilters();
renderResults();
getById("javascript-notice").remove();
form.hidden = false;
