// Shows any view's table: sortable, searchable, and foldable if its rows nest.
'use strict';

/**
 * @typedef {object} TableOptions
 * @property {number} [limit] The rows to show at first.
 * @property {(row: Row) => Stack[]} [stacksOf]
 * @property {(row: Row) => boolean} [startsOpen]
 * @property {(row: Row) => string} [colourOf] That of its bar.
 * @property {Child[]} [tools]
 * @property {boolean} [isSearchable] By default, if it has many rows.
 */

/**
 * Each table by its rows, for links from elsewhere.
 * @type {WeakMap<Row, TableView>}
 */
const viewOfRow = new WeakMap();

class TableView {
  /** @param {Table} table @param {TableOptions} options */
  constructor(table, options = {}) {
    this.options = options;
    this.limit = options.limit || 100;
    this.query = '';
    /** The position of the column to sort by; -1 keeps the view's order. */
    this.sortedBy = -1;
    this.direction = 1;
    /** @type {Row|null} */
    this.selected = null;
    /** @type {Row[]} */
    this.shown = [];
    /** @type {Set<Row>} */
    this.open = new Set();
    this.table = table;
    this.head = el('tr');
    this.body = el('tbody');
    this.footer = el('div', 'more bar-of-tools');
    this.body.onkeydown = event => this.onKey(event);
    this.search = searchBox('Search', query => {
      this.query = query;
      this.render();
    });
    this.search.hidden = options.isSearchable === undefined ?
        table.rows.length < 7 :
        !options.isSearchable;
    this.element = card(
        table.title, [...options.tools || [], this.search],
        el('div', 'scroller',
           el('table', '', el('thead', '', this.head), this.body)),
        this.footer);
    this.setTable(table);
  }

  /**
   * Keeps the search and the order.
   * @param {Table} table
   */
  setTable(table) {
    this.table = table;
    this.open =
        new Set(table.rows.filter(this.options.startsOpen || (() => true)));
    for (const row of table.rows) viewOfRow.set(row, this);
    this.render();
  }

  /** The positions of the columns that text has too, less the empty ones. */
  columnsToShow() {
    const {columns, rows} = this.table;
    return [...columns.keys()].filter(
        at => (columns[at].title || columns[at].unit === 'bar') &&
            rows.some(row => row.cells[at] !== null && row.cells[at] !== ''));
  }

  /**
   * Rows that match the search, and their ancestors.
   * @param {number[]} columns
   */
  findMatches(columns) {
    /** @type {Set<Row>} */
    const found = new Set();
    const matches = (/** @type {Cell} */ cell) =>
        typeof cell === 'string' && cell.toLowerCase().includes(this.query);
    for (const row of this.table.rows)
      if (columns.some(at => matches(row.cells[at])))
        ancestryOf(row).forEach(each => found.add(each));
    return found;
  }

  /** @param {Row[]} rows */
  sorted(rows) {
    if (this.sortedBy < 0) return rows;
    const keyOf = (/** @type {Row} */ row) => {
      const cell = row.cells[this.sortedBy];
      return Array.isArray(cell) ? sum(cell.map(Number)) : cell;
    };
    return [...rows].sort((a, b) => {
      const left = keyOf(a), right = keyOf(b);
      return this.direction *
          (typeof left === 'string' ?
               left.localeCompare(String(right), 'en', {numeric: true}) :
               Number(left) - Number(right));
    });
  }

  render() {
    const columns = this.columnsToShow();
    const found = this.query ? this.findMatches(columns) : null;
    this.shown = [];
    const visit = (/** @type {Row[]} */ rows) => {
      for (const row of this.sorted(
               rows.filter(each => !found || found.has(each)))) {
        this.shown.push(row);
        if (found || this.open.has(row)) visit(row.children);
      }
    };
    visit(this.table.rows.filter(row => !row.parent));
    const isTree = this.table.rows.some(row => row.parent);
    this.element.classList.toggle('sparse', columns.length <= 6);
    fill(this.head, ...columns.map(at => this.renderHeading(at)));
    fill(
        this.body,
        ...this.shown.slice(0, this.limit)
            .map(row => this.renderRow(row, columns, isTree)));
    const left = this.shown.length - this.limit;
    this.footer.hidden = left <= 0 && this.shown.length > 0;
    const showMore = () => {
      this.limit += 200;
      this.render();
    };
    fill(
        this.footer, left > 0 && button('Show more', showMore),
        el('span', 'dim',
           left > 0 ? `${formatCount(this.limit)} of ${
                          formatCount(this.shown.length)} rows` :
                      'No row matches.'));
  }

  /** @param {number} at */
  renderHeading(at) {
    const column = this.table.columns[at];
    const heading = el('th', `as-${column.unit}`, formatTitle(column.title));
    if (at === this.sortedBy)
      heading.setAttribute(
          'aria-sort', this.direction > 0 ? 'ascending' : 'descending');
    heading.tabIndex = column.title ? 0 : -1;
    heading.onclick = () => {
      const isText = ['text', 'name', 'code', 'number'].includes(column.unit);
      const position = heading.cellIndex;
      this.direction = at === this.sortedBy ? -this.direction : isText ? 1 : -1;
      this.sortedBy = at;
      this.render();
      this.head.cells[position].focus();
    };
    heading.onkeydown = event => {
      if (event.key === 'Enter') heading.click();
    };
    return heading;
  }

  /** @param {Row} row @param {number[]} columns @param {boolean} isTree */
  renderRow(row, columns, isTree) {
    const line = el('tr', '', ...columns.map(at => this.renderCell(row, at)));
    line.tabIndex = row === (this.selected || this.shown[0]) ? 0 : -1;
    line.setAttribute('aria-selected', String(row === this.selected));
    line.onclick = () => this.select(row);
    if (isTree) {
      const isOpen = this.query !== '' || this.open.has(row);
      const twist =
          el('span', 'twist', row.children.length > 0 && (isOpen ? '▾' : '▸'));
      // Past this depth the indentation would leave no room for the name.
      twist.style.marginLeft = `${
          14 * Math.min(row.depth, 16) + 3 * clamp(row.depth - 16, 0, 30)}px`;
      twist.onclick = event => {
        event.stopPropagation();
        this.fold(row, isOpen);
      };
      line.cells[0].prepend(twist);
    }
    return line;
  }

  /** @param {Row} row @param {number} at */
  renderCell(row, at) {
    const {unit, key} = this.table.columns[at], cell = row.cells[at];
    const element = el('td', `as-${unit}`);
    const state = stateByName.get(textOf(row, 'name'));
    if (unit === 'bar') {
      const colour = this.options.colourOf ? this.options.colourOf(row) :
          state                            ? states[state].key :
                                             'compute';
      return fill(element, meter([Number(cell)], [colour]));
    }
    if (unit === 'stack' && Array.isArray(cell))
      return fill(element, meter(cell.map(Number), utilisations));
    let text = formatCell(cell, unit);
    if (row.isSampledOnly && text === '0') text = '';
    if (row.isLowerBound && unit === 'count' && text) text = `≥ ${text}`;
    if (key === 'kind') text = text.replace(/_/g, ' ');
    if (typeof cell === 'string') element.title = cell;
    const isOff = row.isLowerBound && unit === 'name';
    if (isOff)
      element.title +=
          '\nIt was switched off for being frequent and short, so its count is a lower bound.';
    return fill(element, text, isOff && el('span', 'tag', 'off'));
  }

  /** @param {Row} row @param {boolean} closes */
  fold(row, closes) {
    if (closes)
      this.open.delete(row);
    else
      this.open.add(row);
    this.render();
  }

  /**
   * Opens whatever hides the row.
   * @param {Row} row
   */
  select(row) {
    this.selected = row;
    if (!this.shown.includes(row)) {
      this.query = this.search.value = '';
      ancestryOf(row).slice(1).forEach(each => this.open.add(each));
      this.render();
    }
    const at = this.shown.indexOf(row);
    this.limit = Math.max(this.limit, at + 1);
    this.render();
    showDetails((this.options.stacksOf || stacksOfRow)(row));
    this.body.rows[at].focus({preventScroll: true});
    this.body.rows[at].scrollIntoView({block: 'nearest'});
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const at =
        /** @type {HTMLTableRowElement} */ (event.target).sectionRowIndex;
    const row = this.shown[at];
    if (event.key === 'ArrowLeft' || event.key === 'ArrowRight')
      this.fold(row, event.key === 'ArrowLeft');
    else if (!['ArrowUp', 'ArrowDown', 'Enter'].includes(event.key))
      return;
    event.preventDefault();
    const step = event.key === 'ArrowDown' ? 1 :
        event.key === 'ArrowUp'            ? -1 :
                                             0;
    this.select(this.shown[at + step] || row);
  }
}
