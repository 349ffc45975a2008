// Decodes the data that html/data.py embeds. Each URL becomes one record that holds all of its audit data.

async function decodeReportData(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

// Percent-decodes `url` for display. Invisible and bidirectional control characters stay encoded.
function formatUrl(url) {
  try {
    return url.includes("%") ? decodeURI(url).replace(/[\p{C}\p{Z}]/gu, encodeURI) : url;
  } catch {
    return url;
  }
}

const NO_EDITS = Object.freeze([]);

// Converts the positional rows of `data` to objects, and their URL indexes to URL records.
function parseAudit(data) {
  const urls = data.urls.map((reference) => ({
    reference, // a path on the site's origin, or an absolute URL
    label: formatUrl(reference), foldedLabel: null, foldedTitle: null,
    page: null, group: null, edits: NO_EDITS, unchecked: null, alias: null, redirect: null, expected: null, orphan: null,
  }));
  const getUrls = (indexes) => indexes.map((index) => urls[index]);
  // Sets `property` on the URL that each row starts with, and returns those URLs.
  const attachRows = (rows, property, parseRow) => rows.map((row) => {
    const url = urls[row[0]];
    url[property] = parseRow(row);
    return url;
  });
  const buildList = (key, rows) => ({ rows, total: data.totals[key] });
  const parseUrlSets = (key) => buildList(key, data[key].map(([text, size, indexes]) => ({ text, size, urls: getUrls(indexes) })));

  const pages = attachRows(data.pages, "page", ([, title, width, checks, section, nonIndexableReason, depth, foundOn, groupId, h1, description]) =>
    ({ title, width, checks, section, nonIndexableReason, depth, foundOn: urls[foundOn], groupId, h1, description }));

  const groups = data.groups.map(([id, title, truncatedTitle, size, indexes, preferredIndex, cause, accepted, change, fixes, subgroups, traffic]) => {
    const group = { id, title, truncatedTitle, size, urls: getUrls(indexes), preferredUrl: urls[preferredIndex], cause, accepted, change, fixes, traffic };
    group.subgroups = subgroups.map(([cause, evidence, fix, size, memberIndexes]) =>
      ({ cause, evidence, fix, size, urls: memberIndexes ? getUrls(memberIndexes) : group.urls }));
    return group;
  });
  const baselineGroups = data.baselineGroups.map(([id, title, change, size, indexes]) =>
    ({ id, title, change, size, urls: getUrls(indexes), fixes: [], subgroups: [], isBaselineOnly: true }));

  // A baseline group that has regressed may still exist, under the same ID.
  const mapById = (list) => new Map(list.map((group) => [group.id, group]));
  const groupsById = mapById(groups);
  const baselineGroupsById = mapById(baselineGroups);
  for (const url of pages) url.group = groupsById.get(url.page.groupId) ?? null; // null also if the group is omitted
  for (const [urlIndex, groupId, change, currentTitle, regression] of data.changedPages) {
    const group = baselineGroupsById.get(groupId) ?? groupsById.get(groupId);
    if (group) (group.pageChanges ??= new Map()).set(urls[urlIndex], { change, currentTitle, regression });
  }

  const fixes = new Map(data.fixes.map(([id, action, instruction, size], index) => [id, { id, action, instruction, size, rank: index + 1, edits: [] }]));
  const fixesByIndex = [...fixes.values()];
  for (const [fixIndex, urlIndex, target] of data.edits.concat(data.overflowEdits)) {
    const edit = { fix: fixesByIndex[fixIndex], url: urls[urlIndex], target: typeof target === "number" ? urls[target] : target };
    edit.fix.edits.push(edit);
    edit.url.edits = [...edit.url.edits, edit];
  }

  attachRows(data.redirects, "redirect", ([, target]) => urls[target]);

  return {
    origin: data.origin, labels: data.labels, groupCount: data.totals.groups, urlRules: data.urlRules,
    isTruncated: data.isTruncated, hasFullCoverage: data.hasFullCoverage, uncheckedRowCounts: data.uncheckedRowCounts,
    urls, pages, groups, baselineGroups, fixes,
    unchecked: attachRows(data.unchecked, "unchecked", ([, reason, detail, inlinkCount, inlinks]) =>
      ({ reason, detail, inlinkCount, inlinks: getUrls(inlinks) })),
    expected: buildList("expected", attachRows(data.expected, "expected", ([, evidence]) => ({ evidence }))),
    aliases: buildList("aliases", attachRows(data.aliases, "alias", ([, sameAs, rule, verified]) => ({ sameAs: urls[sameAs], rule, verified }))),
    orphans: buildList("orphans", attachRows(data.orphans, "orphan", ([, inlinkCount, inlinks]) => ({ inlinkCount, inlinks: getUrls(inlinks) }))),
    newTitles: buildList("newTitles", attachRows(data.newTitles, "newTitle", ([, title, width, checks, collisions, status]) =>
      ({ title, width, checks, collisions: getUrls(collisions), status }))),
    getEditResults: (status) => data[`editResults.${status}`].map(([index, action, target, actual]) => ({ url: urls[index], action, target, actual })),
    getPageChanges: (kind) => data[`pageChanges.${kind}`].map(([index, before, after]) => ({ url: urls[index], before, after })),
    similar: parseUrlSets("similar"),
    fieldDuplicates: Object.fromEntries(data.fields.map((key) => [key, parseUrlSets(key)])),
  };
}

const audit = parseAudit(await decodeReportData(document.getElementById("data").textContent));

const getAbsoluteUrl = (url) => (url.reference.startsWith("/") ? audit.origin + url.reference : url.reference);
