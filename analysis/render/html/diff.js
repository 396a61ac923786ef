// The comparison of two runs: which is slower, by how much, and where.

import {blend, channelsOf, paintOf} from './categories.js';
import {cellOf, factOf, numberOf, rowsOf, shortName, tableOf, textOf} from './data.js';
import {el, factCard, notesList, warning} from './dom.js';
import {sumOver} from './flame-tree.js';
import {FlameGraph} from './flame.js';
import {formatCell, formatChange, formatSeconds, formatShare} from './format.js';
import {TableView} from './table.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').ViewReport} ViewReport */
/** @typedef {import('./flame-tree.js').Flame} Flame */

/**
 * A change that only the samples of CPU time show has cost no time.
 * @param {Row} row
 */
function isClear(row) {
  return ['slower', 'faster'].includes(textOf(row, 'verdict'));
}

/** @param {import('./data.js').Cell} speedup Unbounded if it is null. */
function asGrowth(speedup) {
  if (speedup === null) return '−100%';
  const growth = 1 / Number(speedup) - 1;
  return (growth < 0 ? '−' : '+') + formatShare(Math.abs(growth));
}

/** @param {ViewReport} report */
function verdictCard(report) {
  const fact = (/** @type {string} */ key) => factOf(report, key);
  const before = Number(fact('before_s')), after = Number(fact('after_s'));
  const verdict = String(fact('verdict')), change = after - before;
  const names = [fact('after_name'), fact('before_name')];
  const headline = verdict === 'no clear change' ?
      `${names[0]} is not clearly slower or faster than ${names[1]}` :
      `${names[0]} is ${verdict} than ${names[1]}: it takes ${
          formatShare(
              Math.abs(change) / before)} ${change > 0 ? 'more' : 'less'} time`;
  const places =
      rowsOf(report)
          .filter(row => textOf(row, 'verdict') === verdict && isClear(row))
          .slice(0, 3)
          .map(
              row => `${shortName(textOf(row, 'name'))} (${
                  formatChange(numberOf(row, 'change_s'))})`);
  return el(
      'div', 'card verdict', el('h3', '', headline),
      el('p', '',
         `${formatSeconds(before)}, then ${formatSeconds(after)}: ${
             formatChange(change)}. With the noise, the change lies between ${
             asGrowth(
                 fact('speedup_high'))} and ${asGrowth(fact('speedup_low'))}.`),
      verdict !== 'no clear change' &&
          el('p', '',
             places.length ?
                 `Most of all in ${places.join(', ')}, per thread.` :
                 'No single function has clearly changed that way.'));
}

/** @param {Row[]} paths */
function flameCard(paths) {
  const beforeOf = (/** @type {Row} */ row) => numberOf(row, 'own_before_s');
  const afterOf = (/** @type {Row} */ row) => numberOf(row, 'own_after_s');
  /** @param {Flame} flame @param {boolean} withCallees */
  const timesOf = (flame, withCallees) => [beforeOf, afterOf].map(
      side => sumOver(flame, side, withCallees));
  /**
   * The verdict is the function's, so it holds only on paths that follow it.
   * @param {Flame} flame
   */
  const verdictOf = flame => {
    const [before, after] = timesOf(flame, false);
    const own = after > before ? 'slower' : 'faster';
    return after !== before &&
            [...flame.rows, ...flame.folded].some(
                row => textOf(row, 'verdict') === own) ?
        own :
        'noise';
  };
  const inWords = (/** @type {number[]} */[before, after]) =>
      `${formatSeconds(before)}, then ${formatSeconds(after)}: ${
          formatChange(after - before)}`;
  return new FlameGraph(paths, {
           title: 'Where the time has changed',
           base:
               'Each path is as wide as its time per thread in the run where that is longer. Its colour is the change in the function itself, without its callees.',
           categories: ['slower', 'faster', 'noise'],
           reader: {
             nameOf: row => textOf(row, 'name'),
             ownWidthOf: row => Math.max(beforeOf(row), afterOf(row)),
             isRuntime: row => cellOf(row, 'in_runtime') === true,
           },
           paintOf: flame => {
             const [before, after] = timesOf(flame, false);
             const size =
                 Math.abs(after - before) / Math.max(before, after, 1e-9);
             return paintOf(blend(
                 channelsOf('noise'), channelsOf(verdictOf(flame)),
                 Math.min(0.5 + size, 1)));
           },
           describe: flame =>
               [inWords(timesOf(flame, true)),
                !!flame.parent && `in itself ${inWords(timesOf(flame, false))}`,
                !!flame.parent &&
                    (verdictOf(flame) === 'noise' ?
                         'That is within the noise.' :
                         `The function is clearly ${verdictOf(flame)}.`)],
         })
      .element;
}

/**
 * With the clear changes first, and the others marked as noise.
 * @param {import('./data.js').Table|undefined} table
 */
function changesCard(table) {
  if (!table?.rows.length) return null;
  const size = (/** @type {Row} */ row) => Math.abs(numberOf(row, 'change_s'));
  const rows = [...table.rows].sort(
      (a, b) => Number(isClear(b)) - Number(isClear(a)) || size(b) - size(a));
  return new TableView({...table, rows}, {
           limit: Math.max(rows.filter(isClear).length + 3, 8),
           isNoise: row => !isClear(row),
           detailsOf: () => [],
         })
      .element;
}

/** @param {ViewReport} report @returns {import('./dom.js').Child[]} */
export function buildDiff(report) {
  const paths = rowsOf(report, 'paths');
  return [
    warning(report.warning),
    verdictCard(report),
    paths.length > 0 && flameCard(paths),
    changesCard(tableOf(report, 'rows')),
    changesCard(tableOf(report, 'waitstates')),
    el('div', 'facts',
       ...report.facts.filter(fact => fact.as.title)
           .map(({as,
                  value}) => factCard(as.title, formatCell(value, as.unit)))),
    notesList(report.notes),
  ];
}
