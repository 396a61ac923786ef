// Shows a view's report as its text has it, and the views that add little to
// that.

import {histogramCard, matrixCard, residentCard} from './charts.js';
import {ancestryOf, findReport, numberOf, rowsOf, textOf} from './data.js';
import {el, factCard, notesList, warning} from './dom.js';
import {formatCell, formatSeconds} from './format.js';
import {frameOf, oneStack} from './stacks.js';
import {TableView} from './table.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').ViewReport} ViewReport */
/** @typedef {import('./dom.js').Child} Child */

/**
 * @param {ViewReport} report
 * @param {import('./table.js').TableOptions} options Its `base` is that of the
 *     first table.
 * @param {Child} chart It comes before the tables.
 * @returns {Child[]}
 */
export function buildReport(report, options = {}, chart = null) {
  const facts = report.facts.filter(fact => fact.as.title);
  const tables =
      report.tables.filter(table => table.inText && table.rows.length);
  const limit = tables.length > 1 ? 15 : 100;
  return [
    warning(report.warning),
    facts.length > 0 &&
        el('div', 'facts',
           ...facts.map(
               fact => factCard(
                   fact.as.title, formatCell(fact.value, fact.as.unit)))),
    chart,
    ...tables.map((table, at) => new TableView(table, {
                                   limit,
                                   ...options,
                                   ...at &&
                                       {
                                         base: ''
                                       }
                                 }).element),
    notesList(report.notes),
  ];
}

/**
 * The seconds that a table's shares are shares of.
 * @param {Row[]} rows Of the hotspots or a call tree, which begin with a name,
 *     a time and its share.
 */
export function wholeOf(rows) {
  const [, time, share] = rows.length ? rows[0].cells.map(Number) : [];
  return share ? time / share : 0;
}

/**
 * Names the whole, and so explains why the summary's categories add up to more.
 * @param {Row[]} rows
 * @param {Object<string, string>} leftOut By category, words for that time.
 */
function describeWhole(rows, leftOut) {
  const parts = rowsOf(findReport('summary'))
                    .flatMap(row => leftOut[textOf(row, 'category')] || []);
  return `${formatSeconds(wholeOf(rows))}, the time of all threads${
      parts.length ? ` less that spent ${parts.join(' or ')}` : ''}`;
}

/** @param {Row[]} rows Of a call tree. */
export function baseOfTree(rows) {
  return `Shares are of ${describeWhole(rows, {idle: 'idle'})}.`;
}

/** @param {Row[]} rows Of the hotspots. */
export function baseOfHotspots(rows) {
  const leftOut = {idle: 'idle', join: 'joining other threads'};
  return `Shares leave out callees, and are of ${
      describeWhole(rows, leftOut)}.`;
}

/** @param {ViewReport} report */
export function buildHotspots(report) {
  return buildReport(
      report, {limit: 100, base: baseOfHotspots(rowsOf(report))});
}

/** @param {ViewReport} report */
export function buildTree(report) {
  const isBottomUp = report.variant === 'bottom-up', rows = rowsOf(report);
  const least = (isBottomUp ? 0.25 : 0.05) * wholeOf(rows);
  return buildReport(report, {
    limit: 200,
    base: baseOfTree(rows),
    startsOpen: row =>
        numberOf(row, 'time_s') > least && (!isBottomUp || row.depth < 2),
    detailsOf: row => {
      const frames = ancestryOf(row).map(frameOf);
      return [oneStack(
          formatSeconds(numberOf(row, 'time_s')),
          isBottomUp ? frames.reverse() : frames)];
    },
  });
}

/** @param {ViewReport} report */
export function buildMessages(report) {
  return buildReport(
      report, {colourOf: () => 'mpi'},
      report.matrix.labels.length > 0 && matrixCard(report));
}

/** @param {ViewReport} report */
export function buildConcurrency(report) {
  return buildReport(
      report, {colourOf: row => textOf(row, 'utilisation')},
      histogramCard(rowsOf(report)));
}

/** @param {ViewReport} report */
export function buildMemory(report) {
  const resident = rowsOf(report, 'resident');
  return buildReport(
      report, {colourOf: () => 'page_faults'},
      resident.length > 0 && residentCard(resident));
}

/** @param {ViewReport} report */
export function buildPlacement(report) {
  return buildReport(
      report,
      {split: {running_s: 'compute', ready_s: 'poor', blocked_s: 'idle'}});
}

/** @param {ViewReport} report */
export function buildMix(report) {
  return buildReport(report, {split: {scalar: 'ok', vector: 'ideal'}});
}
