// Locks and waits: the view's table for each grouping, filtered by utilisation.

import {utilisations} from './categories.js';
import {listOf, makeRow, numberOf, reports, shortName, textOf} from './data.js';
import {checkBox, chooser, el, fill, notesList, swatch} from './dom.js';
import {formatSeconds, sum} from './format.js';
import {oneStack, parseFrame} from './stacks.js';
import {state, watch} from './state.js';
import {TableView} from './table.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./stacks.js').Detail} Detail */

/** Those without a title are for findings to know their rows by. */
const columns = [
  ['name', 'waits, and their callers', 'name'],
  ['type', 'type', 'text'],
  ['wait_s', 'waiting', 'seconds'],
  ['', 'by use of the CPUs', 'stack'],
  ['count', 'waits', 'count'],
  ['holder', 'held by', 'text'],
  ['creator', 'created in', 'text'],
  ['function', '', 'text'],
  ['file', '', 'text'],
  ['line', '', 'number'],
].map(([key, title, unit]) => ({key, title, unit, spare: 0}));

/** @type {WeakMap<Row, () => Detail[]>} */
const detailsByRow = new WeakMap();

function wantedUses() {
  return utilisations.filter(use => !state.without.split('_').includes(use));
}

/**
 * By class of utilisation; 0 for those that are left out.
 * @param {Row} row
 */
function timesOf(row) {
  const wanted = wantedUses();
  return utilisations.map(
      use => wanted.includes(use) ? numberOf(row, `${use}_s`) : 0);
}

/** @param {Row} path One of the view's callers. @returns {Detail} */
function bothSides(path) {
  const waiter = listOf(path, 'frames').map(parseFrame),
        holder = listOf(path, 'holder_frames').map(parseFrame);
  const label =
      `waited ${formatSeconds(sum(timesOf(path)))} in ${waiter[0].name}`;
  if (!holder.length) return oneStack(label, waiter);
  return {
    label,
    stacks:
        [{title: 'Waiter', frames: waiter}, {title: 'Holder', frames: holder}]
  };
}

/** @param {Row} group */
function creationOf(group) {
  const name = textOf(group, 'created_in'),
        file = textOf(group, 'created_file'),
        line = numberOf(group, 'created_line');
  return name ? [oneStack('where it was created', [{name, file, line}])] : [];
}

/**
 * @param {import('./data.js').ViewReport} report
 * @returns {import('./data.js').Table}
 */
function lockTable(report) {
  const [groups, callers, text] = report.tables, wanted = wantedUses();
  const labels = text.rows.filter(row => !row.parent);
  const longest = Math.max(...groups.rows.map(row => sum(timesOf(row))));
  const timeCells = (/** @type {Row} */ row) =>
      [sum(timesOf(row)), timesOf(row).map(time => time / longest)];
  /** @type {Row[][]} */
  const pathsByGroup = groups.rows.map(() => []);
  for (const path of callers.rows)
    if (sum(timesOf(path)) && listOf(path, 'frames').length)
      pathsByGroup[numberOf(path, 'row')].push(path);

  /** @param {Row} path @param {Row} parent */
  const callerRow = (path, parent) => {
    const frames = listOf(path, 'frames'),
          [holder] = listOf(path, 'holder_frames');
    const {name, file, line} = parseFrame(frames[0]);
    // A path's waits are not counted by class.
    const count =
        wanted.length === utilisations.length ? numberOf(path, 'count') : null;
    const row = makeRow(
        columns,
        [
          frames.slice(0, 3).map(shortName).join(' ← '), '', ...timeCells(path),
          count, holder || '', '', name, file, line
        ],
        parent);
    detailsByRow.set(row, () => [bothSides(path)]);
    return row;
  };
  const rows = groups.rows.flatMap((group, at) => {
    if (!sum(timesOf(group))) return [];
    const [label, type, ...rest] = labels[at].cells, paths = pathsByGroup[at];
    const count = sum(wanted.map(use => numberOf(group, `${use}_count`)));
    const row = makeRow(columns, [
      label, type, ...timeCells(group), count, ...rest.slice(-2), '', '', 0
    ]);
    detailsByRow.set(
        row, () => [...paths.map(bothSides), ...type ? creationOf(group) : []]);
    return [row, ...paths.map(path => callerRow(path, row))];
  });
  const title = 'Worst use of the CPUs first';
  return {key: '', title, inText: true, columns, rows};
}

/** @param {string} use */
function filterOf(use) {
  const changesFor = (/** @type {boolean} */ isOn) => ({
    row: '',
    without:
        utilisations
            .filter(each => each === use ? !isOn : !wantedUses().includes(each))
            .join('_')
  });
  return checkBox(
      'without', () => wantedUses().includes(use), changesFor, swatch(use),
      use);
}

/** @returns {import('./dom.js').Child[]} */
export function buildLocks() {
  const variants = reports.filter(report => report.view === 'locks');
  const chosen = () =>
      variants.find(each => each.variant === state.grouping) || variants[0];
  const notes = el('div');
  // Before the table's own watchers, which look for the selected row in it.
  watch(['grouping', 'without'], () => {
    view.setTable(lockTable(chosen()));
    fill(notes, notesList(chosen().notes));
  });
  const groupings = Object.fromEntries(
      variants.map(({variant}) => [variant, `By ${variant}`]));
  const view = new TableView(lockTable(chosen()), {
    tools: [
      ...utilisations.map(filterOf),
      chooser('Group by', 'grouping', groupings, {row: ''})
    ],
    startsOpen: row => row.children.length <= 3,
    detailsOf: row => detailsByRow.get(row)?.() || [],
  });
  return [view.element, notes];
}
