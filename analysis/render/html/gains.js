// What a change would gain, and the work that waiting is charged to.

import {textOf} from './data.js';
import {buildReport} from './report.js';
import {detailsOfRow} from './stacks.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').ViewReport} ViewReport */

/**
 * The command that predicts it again, above the callers of its function.
 * @param {Row} row
 * @returns {import('./stacks.js').Detail[]}
 */
function detailsOfChange(row) {
  const facts = [`To vary it: instr whatif ${textOf(row, 'options')}`];
  const details = detailsOfRow(row);
  return details.length ? details.map(each => ({...each, facts})) :
                          [{label: '', stacks: [], facts}];
}

/** @param {ViewReport} report */
export function buildGains(report) {
  return buildReport(
      report, {colourOf: () => 'ideal', detailsOf: detailsOfChange});
}

/** @param {ViewReport} report */
export function buildDelays(report) {
  return buildReport(report, {split: {direct_s: 'poor', indirect_s: 'ok'}});
}
