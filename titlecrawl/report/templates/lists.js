// DOM helpers for paginated lists, tables and their export. Text from the site is only ever inserted as a text node.

const INITIAL_ROW_COUNT = 25;
const SHOW_MORE_FACTOR = 4;
const DOWNLOAD_URL_LIFETIME_MILLISECONDS = 60_000;
const FORMULA_PATTERN = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

const formatNumber = (number) => number.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

// Creates an element from a selector such as "p.note". Falsy children are omitted.
function createElement(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  element.append(...children.flat().filter(Boolean));
  return element;
}

const createText = (text) => text && createElement("bdi", text);
const createBadge = (label, className = "neutral") => createElement(`span.badge.${className}`, label);
const createButton = (label, onclick) => Object.assign(createElement("button", label), { type: "button", onclick });
const createDescriptionList = (entries) =>
  createElement("dl", entries.filter(([, value]) => value).flatMap(([term, value]) => [createElement("dt", term), createElement("dd", value)]));

function createLink(url) {
  const anchor = Object.assign(createElement("a", url.label), { rel: "noreferrer", dir: "ltr" });
  if (/^https?:\/\//.test(getAbsoluteUrl(url))) anchor.href = getAbsoluteUrl(url);
  return anchor;
}

const createLinkList = (urls) => urls.map((url) => createElement("div", createLink(url)));

// The content of a <details> element is rendered when it first opens, which keeps long lists fast.
const pendingRenderers = new WeakMap();

function renderPendingContent(details) {
  const renderContent = pendingRenderers.get(details);
  pendingRenderers.delete(details);
  if (renderContent) details.querySelector(".content").append(...[renderContent()].flat().filter(Boolean));
}

function createCollapsible(classSelector, summary, renderContent, open = false) {
  const details = createElement(`details.collapsible${classSelector}`, createElement("summary", summary), createElement("div.content"));
  details.open = open;
  details.classList.toggle("auto-expanded", open);
  pendingRenderers.set(details, renderContent);
  if (open) renderPendingContent(details);
  return details;
}

// Renders the first `rows` into `container`, and returns the pagination bar.
// `total` includes the rows omitted from this report, and `file` names the file that has them.
function paginateRows(container, rows, renderRow, { total = rows.length, file, controls = [] } = {}) {
  const countLabel = createElement("span");
  let renderedCount = 0;
  const renderRows = (rowCount) => {
    const elements = rows.slice(renderedCount, rowCount).map(renderRow);
    for (const element of elements) container.append(element);
    renderedCount += elements.length;
    moreButton.hidden = renderedCount === rows.length;
    const truncationNote = total > rows.length ? ` This report has ${formatCount(rows.length, "row")}; ${file} has all of them.` : "";
    countLabel.textContent = renderedCount < total ? `Showing ${formatNumber(renderedCount)} of ${formatCount(total, "row")}.${truncationNote}` : "";
    return elements[0];
  };
  const moreButton = createButton("Show more", () => renderRows(SHOW_MORE_FACTOR * renderedCount).querySelector("summary, a")?.focus());
  const pagination = createElement("p.pagination", countLabel, moreButton, controls);
  pagination.addEventListener("showrows", (event) => renderRows(event.detail));
  renderRows(INITIAL_ROW_COUNT);
  return pagination;
}

function createCollapsibleList(rows, renderRow, options) {
  const container = createElement("div.collapsible-list");
  return rows.length ? [container, paginateRows(container, rows, renderRow, options)] : [];
}

// Each column has a `name` and `getValue`, which returns text, a URL record or an array of URL records.
// A column's optional `render` overrides how its value is displayed. A column that is empty in every row is only exported.
function createTable(rows, columns, options) {
  if (!rows.length) return [];
  const renderValue = (value) => (Array.isArray(value) ? createLinkList(value) : value?.reference ? createLink(value) : createText(value));
  const createCell = (row, { name, getValue, render }) => {
    const cell = createElement("td", render ? render(row) : renderValue(getValue(row)));
    cell.dataset.label = name;
    return cell;
  };
  const hasValue = (value) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const visibleColumns = columns.filter(({ getValue, render }) => render || rows.some((row) => hasValue(getValue(row))));
  const createRow = (row) => createElement("tr", visibleColumns.map((column) => createCell(row, column)));
  const body = createElement("tbody");
  const head = createElement("thead", createElement("tr", visibleColumns.map(({ name }) => createElement("th", name))));
  const controls = createExportControls(rows, [...columns, ...(options.exportOnlyColumns ?? [])], options);
  return [createElement("table", head, body), paginateRows(body, rows, createRow, { ...options, controls })];
}

// Returns `rows` as CSV or TSV. As in the CSV files, a leading apostrophe stops a spreadsheet from evaluating a formula.
function serializeRows(rows, columns, separator) {
  const formatValue = (value) => (Array.isArray(value) ? value.map(formatValue).join(" ") : value?.reference ? getAbsoluteUrl(value) : (value ?? ""));
  const quoteCell = (cell) => (/["\r\n\t,;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const formatLine = (cells) => `${cells.map((cell) => quoteCell(FORMULA_PATTERN.test(cell) ? `'${cell}` : cell)).join(separator)}\r\n`;
  const formatRow = (row) => formatLine(columns.map(({ getValue }) => formatValue(getValue(row))));
  return formatLine(columns.map(({ name }) => name)) + rows.map(formatRow).join("");
}

function createExportControls(rows, columns, { downloadName, total = rows.length, file }) {
  const exportedRows = total > rows.length ? `${formatNumber(rows.length)} of ${formatCount(total, "row")}; ${file} has all of them` : formatCount(total, "row");
  const status = Object.assign(createElement("span.copy-status"), { role: "status" });
  const copyRows = async () => {
    try {
      await navigator.clipboard.writeText(serializeRows(rows, columns, "\t"));
      status.textContent = `Copied ${exportedRows}.`;
    } catch {
      status.textContent = "This browser denied clipboard access. Use Save as CSV instead.";
    }
  };
  const downloadRows = () => {
    const blobUrl = URL.createObjectURL(new Blob(["\ufeff", serializeRows(rows, columns, ",")], { type: "text/csv" }));
    Object.assign(createElement("a"), { href: blobUrl, download: `${downloadName}.csv` }).click();
    status.textContent = `Saved ${exportedRows}.`;
    setTimeout(() => URL.revokeObjectURL(blobUrl), DOWNLOAD_URL_LIFETIME_MILLISECONDS);
  };
  return [createButton("Copy", copyRows), createButton("Save as CSV", downloadRows), status];
}
