// Where on the timeline a finding can be seen.

import {factOf, listOf, numberOf, page, rowsOf, textOf, texts} from '../data.js';
import {isSubject} from '../findings.js';
import {formatList} from '../format.js';

import {decodeTimeline} from './decode.js';
import {idOfArrow, idOfCall, longestCall, middleOf} from './selection.js';

/** @typedef {import('../findings.js').Finding} Finding */
/** @typedef {import('./decode.js').Track} Track */
/** @typedef {import('./view.js').TimelineView} TimelineView */
/**
 * @typedef {object} Wait
 * @property {number} from
 * @property {number} to
 * @property {Track} waiter
 * @property {Track|undefined} cause
 * @property {string[]} blamed The functions that the finding blames, the root
 *     cause first.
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
  const blamed = rowsOf(finding?.evidence)
                     .slice(0, 1)
                     .flatMap(
                         row =>
                             [textOf(row, 'root_function'),
                              textOf(row, 'caused_by_function')]);
  return waiter &&
      {from: fact('from_ns'), to: fact('to_ns'), waiter, cause, blamed};
}

/**
 * A moment of the wait at which its cause is in a blamed function; or else its
 * middle, as for a function that only samples saw.
 * @param {TimelineView} view
 * @param {Wait} wait
 * @param {Track} cause
 */
export function tellingMoment(view, wait, cause) {
  const [call] = wait.blamed.flatMap(
      name =>
          longestCall(view, [cause], site => site.name === name, wait) || []);
  return middleOf(
      call ? {
        from: Math.max(call.from, wait.from),
        to: Math.min(call.to, wait.to)
      } :
             wait);
}

/**
 * Gives the view the wait's surroundings unmerged, if the page has them.
 * @param {TimelineView} view
 * @param {Wait} wait
 */
export function useCloseUp(view, wait) {
  const raw = page.closeUps.find(
      ({from, to, rows}) => from <= wait.from && wait.to <= to &&
          String(rows.map(
              ([rank, thread]) => view.trackOf(rank, thread)?.number)) ===
              String([wait.waiter, wait.cause].flatMap(
                  track => track?.number ?? [])));
  if (!raw) return;
  const part = decodeTimeline(raw, texts, view.data.tracks);
  const entries = part.tracks.map(({rank, thread, whole}) => {
    const track = /** @type {Track} */ (view.trackOf(rank, thread));
    return /** @type {const} */ (
        [track, {...whole, critical: track.whole.critical}]);
  });
  const own = new Set(part.arrows.map(idOfArrow));
  const arrows = [
    ...part.arrows,
    ...view.data.arrows.filter(arrow => !own.has(idOfArrow(arrow)))
  ];
  view.detail = {...part, arrows, entries: new Map(entries)};
}

/**
 * Of idle threads: the main thread's longest call of the serial function. Of a
 * finding that is not about waits: the longest call at its position, or else of
 * its function.
 * @param {TimelineView} view
 * @param {Finding} finding
 */
function longestCallOf(view, finding) {
  const [row] = rowsOf(finding.evidence);
  if (!row)
    return longestCall(
               view, view.data.tracks,
               site =>
                   site.file === finding.file && site.line === finding.line) ||
        longestCall(
               view, view.data.tracks, site => isSubject(finding, site.name));
  const name = listOf(row, 'path').pop();
  return longestCall(
      view,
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
