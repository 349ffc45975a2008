// Finds the URLs and groups that match a query, which is a URL or words from a URL or a title.

const SCHEME_PATTERN = /^(https?:)?\/\//i;
const PATH_PATTERN = /^(\/|[\w.-]+\.[a-z]+(:\d+)?\/)\S*$/i; // also a path on a host that was not crawled
const WORD_CHARACTER_PATTERN = /[\p{L}\p{N}]/u;
// Unicode does not decompose these letters.
const ASCII_BY_LETTER = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };

const foldedCharacters = new Map();

function foldCharacter(character) {
  if (!foldedCharacters.has(character)) {
    foldedCharacters.set(character, character.replace(/[‘’‚‹›ʼ´′]/, "'").normalize("NFKD").toLowerCase()
      .replace(/[\u0300-\u036f\p{Cf}]/gu, "")
      .replace(/[\p{Pd}−]/gu, "-")
      .replace(/[“”„«»]/g, '"')
      .replace(/[ßæœøłđðþıς]/g, (letter) => ASCII_BY_LETTER[letter]));
  }
  return foldedCharacters.get(character);
}

// Returns `text` in lower case, without accents, and with ASCII dashes and quotation marks.
const foldText = (text) => text.replace(/[^\0-\x7f]/gu, foldCharacter).toLowerCase();

// Returns the words of `foldedText`. A separator such as "|" is not a word.
const splitWords = (foldedText) => foldedText.split(/\s+/).filter((word) => WORD_CHARACTER_PATTERN.test(word));

const escapeRegex = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

const ignoredParameterPattern = new RegExp(`^(${audit.urlRules.ignoredParameters
  .map((name) => name.split("*").map(escapeRegex).join("[^=]*")).join("|")})(=|$)`, "i");
const defaultDocumentPattern = new RegExp(audit.urlRules.defaultDocumentRegex, "i");

// Returns the key that the variants of `absoluteUrl` share: no scheme, www, default document, trailing slash or
// tracking parameter. A fragment stays, because it can be a route.
function getVariantKey(absoluteUrl) {
  const [, host, path, query, fragment] = formatUrl(absoluteUrl).match(/^[^/]*\/*(?:www\.)?([^/]*)([^?#]*)\??([^#]*)(.*)$/s);
  const parameters = query && query.split("&").filter((pair) => pair && !ignoredParameterPattern.test(pair)).sort().join("&");
  return `${host}${path.replace(defaultDocumentPattern, "").replace(/\/$/, "")}?${parameters}${fragment}`;
}

// Returns the URL records that are variants of `absoluteUrl`.
function listVariants(absoluteUrl) {
  const key = getVariantKey(absoluteUrl);
  // Computing every key is slow, so a URL must first contain the longest word after the host.
  const [longestWord] = key.replace(/^[^/?]*/, "").split(/[^a-z\d]+/).sort((word, otherWord) => otherWord.length - word.length);
  return audit.urls.filter((url) => url.label.includes(longestWord) && getVariantKey(getAbsoluteUrl(url)) === key);
}

const getHost = (absoluteUrl) => absoluteUrl.replace(SCHEME_PATTERN, "").replace(/^www\.|[/?#].*/gis, "").toLowerCase();
const knownHosts = new Set([
  getHost(audit.origin),
  ...(audit.urlRules.originMapping ?? []).map(getHost),
  ...audit.urls.filter((url) => !url.reference.startsWith("/")).map((url) => getHost(url.reference)),
]);

// Returns the record of `absoluteUrl`, or else of one of its variants, or undefined if the report has neither.
function findUrl(absoluteUrl) {
  let parsedUrl;
  try {
    parsedUrl = new URL(absoluteUrl);
  } catch {
    return undefined;
  }
  const baseUrl = parsedUrl.origin + parsedUrl.pathname + parsedUrl.search;
  for (const candidate of new Set([baseUrl + parsedUrl.hash, baseUrl])) {
    const variants = listVariants(candidate);
    if (!variants.length) continue;
    const findEqual = (normalizeUrl) => variants.find((url) => normalizeUrl(formatUrl(getAbsoluteUrl(url))) === normalizeUrl(formatUrl(candidate)));
    const getPath = (url) => url.replace(/^[^/]*\/\/[^/]*|[?#].*/gs, "");
    return findEqual(String) ?? findEqual(getPath) ?? variants.find((url) => url.page) ?? variants[0];
  }
  // A preview's pages can be looked up by their production URL.
  const [productionUrl, localUrl] = audit.urlRules.originMapping ?? [];
  if (!productionUrl || getHost(baseUrl) !== getHost(productionUrl) || getHost(baseUrl) === getHost(localUrl)) return undefined;
  const basePath = new URL(productionUrl).pathname;
  return parsedUrl.pathname.startsWith(basePath) ? findUrl(localUrl + parsedUrl.href.slice(parsedUrl.origin.length + basePath.length)) : undefined;
}

// Returns the URL that `url` leads to through aliases and redirects, which is `url` itself if it is neither.
function getFinalUrl(url) {
  if (url.page) return url;
  const visitedUrls = new Set();
  while (!url.page && !url.unchecked && (url.alias || url.redirect) && !visitedUrls.has(url)) {
    visitedUrls.add(url);
    url = url.alias?.sameAs ?? url.redirect;
  }
  return url;
}

// Returns a function that gives 0 for a folded title that equals the query, and more for each weaker kind of match.
function createTitleRanker(foldedQuery, words) {
  const phrasePattern = new RegExp(words.map(escapeRegex).join("[^\\p{L}\\p{N}]+"), "u");
  return (foldedTitle) => {
    if (foldedTitle === foldedQuery) return 0;
    const match = phrasePattern.exec(foldedTitle);
    return !match ? 4 : match.index > 0 ? 3 : match[0] === foldedTitle ? 1 : 2;
  };
}

// Returns `rows` in a stable order of their rank, which is a small non-negative integer.
function sortByRank(rows, getRank) {
  const rowsByRank = [];
  for (const row of rows) (rowsByRank[getRank(row)] ??= []).push(row);
  return [].concat(...rowsByRank.filter(Boolean));
}

// Returns the `urls` and `groups` that match `query`, best match first.
// `exactMatch` is the URL that `query` names, or the only page with that title. `isMissing` is true if `query` is a
// URL or path that the report does not have. An absolute URL matches no other page.
function searchAudit(query) {
  const hasScheme = SCHEME_PATTERN.test(query);
  const isAbsoluteUrl = hasScheme || (!/\s/.test(query) && knownHosts.has(getHost(query)) && /[.:/]/.test(query));
  const isPath = PATH_PATTERN.test(query);
  const scheme = /^https?:/i.test(query) ? "" : audit.origin.split("//")[0] + (hasScheme ? "" : "//");
  const namedUrl = isAbsoluteUrl ? findUrl(scheme + query) : /^\S*[/.?]\S*$/.test(query) ? findUrl(`${audit.origin}/${query.replace(/^\//, "")}`) : undefined;

  const foldedQuery = foldText(query.split(/\s+/).map(formatUrl).join(" "));
  const words = WORD_CHARACTER_PATTERN.test(foldedQuery) ? splitWords(foldedQuery) : [foldedQuery];
  const hasAllWords = (title, label = "") => !isAbsoluteUrl && words.every((word) => title.includes(word) || label.includes(word));
  const rankTitle = createTitleRanker(foldedQuery, words);
  const getFoldedTitle = (record) => (record.foldedTitle ??= foldText(record.title ?? record.page?.title ?? ""));
  const rankRecord = (record) => rankTitle(getFoldedTitle(record));
  const otherUrls = isAbsoluteUrl ? [] : sortByRank(
    audit.urls.filter((url) => url !== namedUrl && hasAllWords(getFoldedTitle(url), (url.foldedLabel ??= foldText(url.label)))),
    rankRecord,
  );
  const urls = namedUrl ? [namedUrl].concat(otherUrls) : otherUrls;

  const currentGroups = new Set(urls.map((url) => getFinalUrl(url).group));
  const matchingUrls = new Set(audit.baselineGroups.length ? urls : []);
  const namedGroup = namedUrl && getFinalUrl(namedUrl).group;
  const groups = audit.groups.concat(audit.baselineGroups).filter((group) =>
    currentGroups.has(group) || hasAllWords(getFoldedTitle(group)) || (group.isBaselineOnly && group.urls.some((url) => matchingUrls.has(url))));
  const hasExactTitle = urls.length > 0 && !urls[0].group && rankRecord(urls[0]) <= 1 && !groups.some((group) => rankRecord(group) <= rankRecord(urls[0]));
  return {
    urls,
    groups: sortByRank(groups, (group) => (group === namedGroup ? 0 : 1 + rankRecord(group))),
    exactMatch: namedUrl ?? (hasExactTitle ? urls[0] : undefined),
    isMissing: !namedUrl && (isAbsoluteUrl || isPath),
  };
}
