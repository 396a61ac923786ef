// Reads the reports that HtmlData.cpp has put into the page.

/**
 * @typedef {null|boolean|number|string|string[]|number[]} Cell
 * @typedef {{key: string, title: string, unit: string, spare: number}} Column
 * @typedef {object} Row
 * @property {Column[]} columns
 * @property {Cell[]} cells
 * @property {number} depth
 * @property {boolean} isLowerBound
 * @property {boolean} isSampledOnly
 * @property {Row|null} parent
 * @property {Row[]} children
 * @typedef {{key: string, title: string, inText: boolean, columns: Column[]}}
 * TableHead
 * @typedef {TableHead & {rows: Row[]}} Table
 * @typedef {{as: Column, value: Cell}} Fact
 * @typedef {{view: string, warning: string, facts: Fact[], notes: string[],
 *            matrix: {labels: string[], values: number[]}}} ReportHead
 * @typedef {ReportHead & {variant: string, tables: Table[]}} ViewReport
 *
 * @typedef {(string|string[])[]} RawTexts A text, or a name's short form and
 *     its whole. All else refers to them by number.
 *
 * @typedef {object} RawPage
 * @property {string} version
 * @property {string} command
 * @property {string} start
 * @property {boolean} isServed By `instr view`.
 * @property {boolean} isPending Its reports are not ready yet.
 * @property {string} rankWord
 * @property {Object<string, number>} hosts By rank.
 * @property {string} selected
 * @property {number} started In milliseconds since 1970.
 * @property {string[]} notes
 * @property {RawTexts} texts
 * @property {(ReportHead & {variant: number,
 *             tables: (TableHead & {rows: Cell[][]})[]})[]} reports
 * @property {{file: number, lines: Object<string, string>}[]} sources
 * @property {number[][]} states Names that are not computing, and what instead.
 * @property {string[]} stateKeys The category of each of the timeline's states.
 * @property {number[]} runtimes The names of runtimes' and the system's
 * functions.
 * @property {import('./timeline/decode.js').RawTimeline} timeline
 * @property {import('./timeline/decode.js').RawTimeline[]} closeUps Of a file:
 *     the surroundings of each finding's typical wait.
 */

/** @type {RawPage} */
export const page =
    JSON.parse(document.getElementById('data')?.textContent || '');

/** @type {Map<string, string>} */
const shortNames = new Map();

/** @param {RawTexts} raw */
export function decodeTexts(raw) {
  for (const text of raw)
    if (typeof text !== 'string') shortNames.set(text[1], text[0]);
  return raw.map(text => typeof text === 'string' ? text : text[1]);
}

/** @param {string} name */
export function shortName(name) {
  return shortNames.get(name) || name;
}

export const texts = decodeTexts(page.texts);
export const runtimeFunctions = new Set(page.runtimes.map(name => texts[name]));
const categoryByName = new Map(
    page.states.map(([name, state]) => [texts[name], page.stateKeys[state]]));

/** @param {string} name That of a region. */
export function categoryOf(name) {
  return categoryByName.get(name) || 'compute';
}

export const sources =
    new Map(page.sources.map(each => [texts[each.file], each.lines]));

/** @param {Cell} cell @returns {Cell} */
function decodeCell(cell) {
  if (Array.isArray(cell)) return cell.map(id => texts[Number(id)]);
  return typeof cell === 'string' ? texts[Number(cell)] : cell;
}

/**
 * @param {Column[]} columns
 * @param {Cell[]} cells
 * @param {Row|null} parent
 * @returns {Row}
 */
export function makeRow(columns, cells, parent = null) {
  const depth = parent ? parent.depth + 1 : 0;
  const row = {
    columns,
    cells,
    depth,
    parent,
    children: [],
    isLowerBound: false,
    isSampledOnly: false
  };
  if (parent) parent.children.push(row);
  return row;
}

/** @param {TableHead & {rows: Cell[][]}} raw @returns {Table} */
function decodeTable(raw) {
  /** @type {Row[]} */
  const path = [];
  const rows = raw.rows.map(cells => {
    const marks = Number(cells.pop());
    path.length = Math.min(path.length, marks >> 2);
    const row =
        makeRow(raw.columns, cells.map(decodeCell), path[path.length - 1]);
    row.isSampledOnly = (marks & 2) > 0;
    row.isLowerBound = (marks & 1) > 0;
    path.push(row);
    return row;
  });
  return {...raw, rows};
}

/** @type {ViewReport[]} */
export const reports = page.reports.map(
    raw => ({
      ...raw,
      variant: texts[raw.variant],
      facts:
          raw.facts.map(fact => ({as: fact.as, value: decodeCell(fact.value)})),
      tables: raw.tables.map(decodeTable),
    }));

/** @param {string} view @param {string} variant */
export function findReport(view, variant = '') {
  return reports.find(
      each => each.view === view && (!variant || each.variant === variant));
}

/** @param {ViewReport|undefined} report @param {string} key */
export function tableOf(report, key) {
  return report?.tables.find(table => table.key === key);
}

/** @param {ViewReport|undefined} report @param {string} key */
export function rowsOf(report, key = 'rows') {
  return tableOf(report, key)?.rows || [];
}

/** @param {ViewReport|undefined} report @param {string} key @returns {Cell} */
export function factOf(report, key) {
  return report?.facts.find(fact => fact.as.key === key)?.value ?? null;
}

/**
 * From the node up to its root.
 * @template {{parent: N|null}} N
 * @param {N} node
 */
export function ancestryOf(node) {
  const nodes = [node];
  for (let up = node.parent; up; up = up.parent) nodes.push(up);
  return nodes;
}

/** @param {Row} row @param {string} key @returns {Cell} */
export function cellOf(row, key) {
  const at = row.columns.findIndex(column => column.key === key);
  return at < 0 ? null : row.cells[at];
}

/** @param {Row} row @param {string} key */
export function textOf(row, key) {
  return String(cellOf(row, key) || '');
}

/** @param {Row} row @param {string} key */
export function numberOf(row, key) {
  return Number(cellOf(row, key));
}

/** @param {Row} row @param {string} key */
export function listOf(row, key) {
  const cell = cellOf(row, key);
  return Array.isArray(cell) ? cell.map(String) : [];
}
