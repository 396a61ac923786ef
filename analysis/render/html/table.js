// Shows any view's table: sortable, searchable, and foldable if its rows nest.

import {utilisations} from './categories.js';
import {ancestryOf, categoryOf, numberOf, textOf} from './data.js';
import {showDetails} from './details.js';
import {button, card, el, fill, meter, swatch} from './dom.js';
import {clamp, formatCell, formatCount, formatTitle, matcherOf, sum} from './format.js';
import {detailsOfRow} from './stacks.js';
import {state, update, watch, whileInSection} from './state.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').Table} Table */
/**
 * @typedef {object} TableOptions
 * @property {number} [limit] The rows to show at first.
 * @property {(row: Row) => import('./stacks.js').Detail[]} [detailsOf]
 * @property {(row: Row) => boolean} [startsOpen]
 * @property {(row: Row) => string} [colourOf] That of its bar.
 * @property {(row: Row) => boolean} [isNoise]
 * @property {import('./dom.js').Child[]} [tools]
 * @property {string} [base] Says what its shares are shares of.
 * @property {Object<string, string>} [split] By key, the colours of columns
 *     that are parts of a whole. A bar at the row's end shows their shares.
 */

/**
 * Those of the current section, by number.
 * @type {TableView[]}
 */
export const tableViews = [];

/**
 * The rows that are unfolded, kept while the reader is in other sections.
 * @type {WeakMap<Table, Set<Row>>}
 */
const openRows = new WeakMap();

/**
 * A cell as the table displays it.
 * @param {Row} row
 * @param {number} at
 */
function textInCell(row, at) {
  const {unit, key} = row.columns[at];
  const text = unit === 'bar' ? '' : formatCell(row.cells[at], unit);
  if (row.isSampledOnly && text === '0') return '';
  if (row.isLowerBound && unit === 'count' && text) return `≥ ${text}`;
  return key === 'kind' ? text.replace(/_/g, ' ') : text;
}

export class TableView {
  /** @param {Table} table @param {TableOptions} options */
  constructor(table, options = {}) {
    this.number = tableViews.push(this) - 1;
    whileInSection().addEventListener('abort', () => tableViews.length = 0);
    this.table = table;
    this.options = options;
    this.limit = options.limit || 100;
    /** @type {Row[]} */
    this.shown = [];
    /**
     * The rows that the current finding is about, and its position in them.
     * @type {Map<Row, {file?: string, line?: number}>}
     */
    this.marked = new Map();
    this.head = el('tr');
    this.body = el('tbody');
    this.footer = el('div', 'more bar-of-tools');
    this.body.onkeydown = event => this.onKey(event);
    this.element = card(
        table.title, options.tools || [],
        !!options.base && el('p', 'base', options.base),
        el('table', '', el('thead', '', this.head), this.body), this.footer);
    this.element.classList.add('table');
    watch(['search', 'sort'], () => this.render());
    watch(['row'], () => this.showSelected());
  }

  /** @param {Table} table */
  setTable(table) {
    this.table = table;
    this.render();
  }

  /** @param {Row} row */
  idOf(row) {
    return `${this.number}_${this.table.rows.indexOf(row)}`;
  }

  /** @returns {Row|undefined} */
  selected() {
    const [table, row] = state.row.split('_');
    return table === String(this.number) ? this.table.rows[Number(row)] :
                                           undefined;
  }

  /** The column's position, or -1 for the view's own order; and 1 or -1. */
  sorting() {
    const [table, column, direction] = state.sort.split('_');
    return table === String(this.number) && column in this.table.columns ?
        [Number(column), direction === '1' ? 1 : -1] :
        [-1, 1];
  }

  unfolded() {
    const {table, options} = this;
    const rows = openRows.get(table) ||
        new Set(table.rows.filter(options.startsOpen || (() => true)));
    openRows.set(table, rows);
    return rows;
  }

  /** The positions of the columns that text has too, less the empty ones. */
  columnsToShow() {
    const {columns, rows} = this.table;
    return [...columns.keys()].filter(
        at => (columns[at].title || columns[at].unit === 'bar') &&
            rows.some(row => row.cells[at] !== null && row.cells[at] !== ''));
  }

  splitColumns() {
    return this.table.columns.filter(({key}) => this.options.split?.[key]);
  }

  /** @param {Row} row */
  tagOf(row) {
    return this.options.isNoise?.(row) ? 'noise' :
        row.isLowerBound               ? 'off' :
                                         '';
  }

  /**
   * Rows that match the search, as they are displayed or by their whole names;
   * and their ancestors.
   * @param {number[]} columns
   */
  findMatches(columns) {
    /** @type {Set<Row>} */
    const found = new Set();
    const matches = matcherOf(state.search);
    for (const row of this.table.rows) {
      const whole = columns.map(at => row.cells[at])
                        .filter(cell => typeof cell === 'string');
      const shown = columns.map(at => textInCell(row, at));
      if (matches([...shown, ...whole, this.tagOf(row)].join(' ')))
        ancestryOf(row).forEach(each => found.add(each));
    }
    return found;
  }

  /** @param {Row[]} rows */
  sorted(rows) {
    const [column, direction] = this.sorting();
    if (column < 0) return rows;
    const keyOf = (/** @type {Row} */ row) => {
      const cell = row.cells[column];
      return Array.isArray(cell) ? sum(cell.map(Number)) : cell;
    };
    return [...rows].sort((a, b) => {
      const left = keyOf(a), right = keyOf(b);
      return direction *
          (typeof left === 'string' ?
               left.localeCompare(String(right), 'en', {numeric: true}) :
               Number(left) - Number(right));
    });
  }

  render() {
    const columns = this.columnsToShow(), open = this.unfolded();
    const found = state.search.trim() ? this.findMatches(columns) : null;
    this.shown = [];
    const visit = (/** @type {Row[]} */ rows) => {
      for (const row of this.sorted(
               rows.filter(each => !found || found.has(each)))) {
        this.shown.push(row);
        if (found || open.has(row)) visit(row.children);
      }
    };
    visit(this.table.rows.filter(row => !row.parent));
    const selected = this.selected(),
          isTree = this.table.rows.some(row => row.parent);
    const selectedAt = selected ? this.shown.indexOf(selected) : -1;
    this.limit = Math.max(this.limit, selectedAt + 1);
    this.element.classList.toggle('sparse', columns.length <= 6);
    this.element.classList.toggle('crowded', columns.length >= 10);
    fill(
        this.head, ...columns.map(at => this.renderHeading(at)),
        this.splitColumns().length > 0 && el('th'));
    fill(this.body, ...this.shown.slice(0, this.limit).map((row, at) => {
      const line = this.renderRow(row, columns);
      if (isTree) this.addTwist(line, row, found !== null || open.has(row));
      line.setAttribute('aria-selected', String(at === selectedAt));
      // Tab stops at one row, and the arrow keys lead to the others.
      line.tabIndex = at === Math.max(selectedAt, 0) ? 0 : -1;
      return line;
    }));
    this.renderFooter();
  }

  renderFooter() {
    const count = this.shown.length, hasMore = count > this.limit;
    this.footer.hidden = !hasMore && count > 0;
    const showMore = () => {
      this.limit += 200;
      this.render();
    };
    fill(
        this.footer, hasMore && button('Show more', showMore),
        el('span', 'dim',
           hasMore ?
               `${formatCount(this.limit)} of ${formatCount(count)} rows` :
               'No row matches.'));
  }

  /** @param {number} at */
  renderHeading(at) {
    const column = this.table.columns[at], [sorted, direction] = this.sorting();
    const colour = this.options.split?.[column.key];
    const heading =
        el('th', `as-${column.unit}`, !!colour && swatch(colour),
           formatTitle(column.title));
    if (at === sorted)
      heading.setAttribute(
          'aria-sort', direction > 0 ? 'ascending' : 'descending');
    heading.tabIndex = column.title ? 0 : -1;
    heading.onclick = () => {
      const isText = ['text', 'name', 'code', 'number'].includes(column.unit);
      const position = heading.cellIndex;
      const next = at === sorted ? -direction : isText ? 1 : -1;
      update({sort: `${this.number}_${at}_${next}`});
      this.head.cells[position].focus();
    };
    heading.onkeydown = event => {
      if (event.key === 'Enter') heading.click();
    };
    return heading;
  }

  /** @param {Row} row @param {number[]} columns */
  renderRow(row, columns) {
    const line = el('tr', '', ...columns.map(at => this.renderCell(row, at)));
    if (this.splitColumns().length) line.append(this.renderSplit(row));
    line.classList.toggle('evidence', this.marked.has(row));
    line.classList.toggle('faint', this.tagOf(row) === 'noise');
    line.onclick = () => this.select(row, 'step');
    return line;
  }

  /** @param {Row} row */
  renderSplit(row) {
    const columns = this.splitColumns(),
          values = columns.map(({key}) => numberOf(row, key));
    const whole = columns[0].unit === 'share' ? 1 : sum(values) || 1;
    return el(
        'td', 'as-bar',
        meter(
            values.map(value => value / whole),
            columns.map(({key}) => this.options.split?.[key] || '')));
  }

  /**
   * @param {HTMLTableRowElement} line @param {Row} row @param {boolean} isOpen
   */
  addTwist(line, row, isOpen) {
    const twist =
        el('span', 'twist', row.children.length > 0 && (isOpen ? '▾' : '▸'));
    // Past this depth the indentation would leave no room for the name.
    twist.style.marginLeft =
        `${14 * Math.min(row.depth, 16) + 3 * clamp(row.depth - 16, 0, 30)}px`;
    twist.onclick = event => {
      event.stopPropagation();
      this.fold(row, isOpen);
    };
    const cell = line.cells[0];
    fill(cell, el('div', 'branch', twist, ...cell.childNodes));
  }

  /** @param {Row} row @param {number} at */
  renderCell(row, at) {
    const {unit} = this.table.columns[at], cell = row.cells[at];
    const element = el('td', `as-${unit}`);
    if (unit === 'bar') {
      const colour =
          this.options.colourOf?.(row) || categoryOf(textOf(row, 'name'));
      return fill(element, meter([Number(cell)], [colour]));
    }
    if (unit === 'stack' && Array.isArray(cell))
      return fill(element, meter(cell.map(Number), utilisations));
    if (typeof cell === 'string') element.title = cell;
    element.classList.toggle('long', textInCell(row, at).length > 22);
    const tag = unit === 'name' && this.tagOf(row);
    if (tag === 'off')
      element.title +=
          '\nIt was switched off for being frequent and short, so its count is a lower bound.';
    return fill(
        element,
        el('span', '', textInCell(row, at), tag && el('span', 'tag', tag)));
  }

  /** @param {Row} row @param {boolean} closes */
  fold(row, closes) {
    if (closes)
      this.unfolded().delete(row);
    else
      this.unfolded().add(row);
    this.render();
  }

  /** @param {Row} row @param {import('./state.js').Act} act */
  select(row, act) {
    update({row: this.idOf(row)}, act);
    this.body.rows[this.shown.indexOf(row)]?.focus({preventScroll: true});
  }

  /** Opens whatever hides the selected row, and brings that into sight. */
  showSelected() {
    const row = this.selected();
    for (const above of row ? ancestryOf(row).slice(1) : [])
      this.unfolded().add(above);
    const hadFocus = this.body.contains(document.activeElement);
    const focusedAt = [...this.body.rows].indexOf(
        /** @type {HTMLTableRowElement} */ (document.activeElement));
    this.render();
    if (hadFocus) this.body.rows[focusedAt]?.focus({preventScroll: true});
    if (!state.row) showDetails([]);
    if (!row) return;
    showDetails(
        this.options.detailsOf?.(row) ||
        detailsOfRow(row, this.marked.get(row)));
    this.body.rows[this.shown.indexOf(row)]?.scrollIntoView({block: 'nearest'});
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const at =
        /** @type {HTMLTableRowElement} */ (event.target).sectionRowIndex;
    const row = this.shown[at];
    /** @type {Object<string, number>} */
    const steps =
        {ArrowUp: -1, ArrowDown: 1, ArrowLeft: 0, ArrowRight: 0, Enter: 0};
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    if (event.key === 'ArrowLeft' || event.key === 'ArrowRight')
      this.fold(row, event.key === 'ArrowLeft');
    this.select(this.shown[at + steps[event.key]] || row, 'gesture');
  }
}
