// Where on the timeline a finding can be seen.

import {factOf, listOf, numberOf, rowsOf} from '../data.js';
import {formatList} from '../format.js';

import {idOfCall, longestCall} from './selection.js';

/** @typedef {import('../findings.js').Finding} Finding */
/** @typedef {import('./decode.js').Track} Track */
/** @typedef {import('./view.js').TimelineView} TimelineView */
/**
 * @typedef {{from: number, to: number, waiter: Track, cause: Track|undefined}}
 *     Wait
 */

/**
 * The wait that shows the finding's cause best, which TypicalWaits.cpp has
 * picked.
 * @param {TimelineView} view
 * @param {Finding|undefined} finding
 * @returns {Wait|undefined}
 */
export function typicalWait(view, finding) {
  const fact = (/** @type {string} */ key) =>
      Number(factOf(finding?.evidence, key) ?? NaN);
  const waiter = view.trackOf(fact('rank'), fact('thread'));
  const cause = view.trackOf(fact('caused_by_rank'), fact('caused_by_thread'));
  return waiter && {from: fact('from_ns'), to: fact('to_ns'), waiter, cause};
}

/**
 * Of idle threads: the main thread's longest call of the serial function. Of a
 * finding that is not about waits: the longest call at its position.
 * @param {TimelineView} view
 * @param {Finding} finding
 */
function longestCallOf(view, finding) {
  const [row] = rowsOf(finding.evidence);
  if (!row)
    return longestCall(
        view.data.tracks,
        site => site.file === finding.file && site.line === finding.line);
  const name = listOf(row, 'path').pop();
  return longestCall(
      view.data.tracks.filter(
          track => track.rank === numberOf(row, 'rank') && !track.thread),
      site => site.name === name);
}

/**
 * The changes that zoom to a stretch of time, and leave only some tracks.
 * @param {TimelineView} view
 * @param {{from: number, to: number}} span
 * @param {Track[]} tracks
 * @returns {import('../state.js').Changes}
 */
export function showing(view, span, tracks) {
  const margin = span.to - span.from;
  const [from, to] = view.possibleRange(span.from - margin, span.to + margin);
  const rows = tracks.length < view.data.tracks.length ?
      formatList(tracks.map(track => track.number)) :
      '';
  return {from, to, rows, ranks: '', toggled: '', calls: 'always'};
}

/**
 * @param {TimelineView} view
 * @param {Finding} finding
 * @returns {import('../state.js').Changes}
 */
export function showingFinding(view, finding) {
  const wait = typicalWait(view, finding);
  if (wait) {
    const {from, to, waiter, cause} = wait;
    return {
      ...showing(view, wait, cause ? [waiter, cause] : [waiter]),
      call: `${waiter.rank}_${waiter.thread}_${(from + to) / 2}`
    };
  }
  const call = longestCallOf(view, finding);
  return call ? {...showing(view, call, [call.track]), call: idOfCall(call)} :
                {};
}
