// The calls and arrows of the timeline: how the state names one, and which lies
// next to which.

import {page} from '../data.js';
import {clamp} from '../format.js';

import {firstAfter, spanAt} from './spans.js';
import {layout} from './view.js';

/** @typedef {import('./decode.js').Arrow} Arrow */
/** @typedef {import('./decode.js').Calls} Calls */
/** @typedef {import('./decode.js').Track} Track */
/** @typedef {import('./view.js').TimelineView} TimelineView */
/**
 * @typedef {object} Call Or several, merged.
 * @property {Track} track
 * @property {number} level
 * @property {import('./decode.js').CallSite} site
 * @property {number} from
 * @property {number} to
 * @property {number} count
 * @property {number} busy
 * @property {boolean} isMixed
 */

/**
 * @param {Track} track
 * @param {number} level
 * @param {Calls|undefined} calls That level's.
 * @param {number} at
 * @returns {Call|undefined}
 */
function entryOf(track, level, calls, at) {
  if (!calls || !(at in calls.to)) return undefined;
  return {
    track,
    level,
    site: calls.site[at],
    from: calls.from[at],
    to: calls.to[at],
    count: calls.count[at],
    busy: calls.busy[at],
    isMixed: calls.isMixed[at]
  };
}

/** @param {{from: number, to: number}} span */
export function middleOf(span) {
  return (span.from + span.to) / 2;
}

/** @type {Calls} */
const noCalls = {
  from: [],
  to: [],
  site: [],
  count: [],
  busy: [],
  isMixed: []
};

/**
 * The finest list of a level's calls that has that time. The server's answer
 * reaches one call past each end of its range.
 * @param {TimelineView} view
 * @param {Track} track
 * @param {number} level
 * @param {number} time
 */
function callsAround({detail}, track, level, time) {
  const whole = track.whole.calls[level], entries = detail?.entries.get(track);
  if (!detail || !entries) return whole;
  const calls = entries.calls[level] || noCalls;
  const first = Math.min(detail.from, ...calls.from.slice(0, 1)),
        last = Math.max(detail.to, ...calls.to.slice(-1));
  return first <= time && time <= last ? calls : whole;
}

/**
 * @param {TimelineView} view
 * @param {Track} track
 * @param {number} level
 * @param {number} time
 * @param {number} slack
 */
function callAt(view, track, level, time, slack = 0) {
  const calls = callsAround(view, track, level, time);
  return calls && entryOf(track, level, calls, spanAt(calls, time, slack));
}

/**
 * All that are open at that time, innermost first.
 * @param {TimelineView} view
 * @param {Track} track
 * @param {number} time
 */
export function stackAt(view, track, time) {
  return track.whole.calls
      .flatMap((_, level) => callAt(view, track, level, time) || [])
      .reverse();
}

/**
 * The one that is drawn at the point; on a row's states, the innermost.
 * @param {TimelineView} view
 * @param {number} x
 * @param {number} y
 */
export function callAtPoint(view, x, y) {
  const lane = view.laneAt(y);
  if (lane?.kind !== 'track' || x < layout.labels) return undefined;
  const level = view.levelAt(lane, y), [track] = lane.tracks;
  if (level < 0) return stackAt(view, track, view.timeAt(x))[0];
  return level < lane.levels ?
      callAt(view, track, level, view.timeAt(x), view.pixel()) :
      undefined;
}

/**
 * A call's id is its rank, its thread, a time within it, and its level. Without
 * a level it is the innermost, and the time `last` is the row's end.
 * @param {Call} call
 */
export function idOfCall(call) {
  return [call.track.rank, call.track.thread, middleOf(call), call.level].join(
      '_');
}

/**
 * @param {TimelineView} view
 * @param {string} id
 * @returns {Call|undefined}
 */
export function findCall(view, id) {
  const [rank, thread, moment, level] = id.split('_');
  const track = view.trackOf(Number(rank), Number(thread));
  if (!track) return undefined;
  const ends = track.whole.calls[0]?.to || [];
  const time = moment === 'last' ? ends[ends.length - 1] : Number(moment);
  return level ? callAt(view, track, Number(level), time) :
                 stackAt(view, track, time)[0];
}

/** @param {Arrow} arrow */
export function idOfArrow({tail, head}) {
  return [tail.track.number, tail.time, head.track.number, head.time].join('_');
}

/**
 * The call of a level that is nearest to a time.
 * @param {TimelineView} view
 * @param {Track} track
 * @param {number} level
 * @param {number} time
 */
export function callNear(view, track, level, time) {
  const calls = view.entriesOf(track).calls[level];
  if (!calls) return undefined;
  const next = firstAfter(calls, time);
  const after = entryOf(track, level, calls, next),
        before = entryOf(track, level, calls, next - 1);
  return before && (!after || time - before.to < after.from - time) ? before :
                                                                      after;
}

/**
 * The next or the previous call of its level.
 * @param {TimelineView} view
 * @param {Call} call
 * @param {number} step 1 or -1.
 */
export function callBeside(view, call, step) {
  const {track, level} = call, time = middleOf(call);
  // A close-up ends, but the server's next answer goes on.
  const coarse = page.isServed ? [] : [track.whole.calls[level]];
  for (const calls of [callsAround(view, track, level, time), ...coarse]) {
    let at = firstAfter(calls, time);
    // Calls of no length may share their time with others.
    while (at in calls.to &&
           step * ((calls.from[at] + calls.to[at]) / 2 - time) <= 0)
      at += step;
    if (at in calls.to) return entryOf(track, level, calls, at);
  }
  return undefined;
}

/**
 * Its caller, or a callee; or past those, a call of the row above or below.
 * @param {TimelineView} view
 * @param {Call} call
 * @param {number} step 1 for down, or -1.
 * @param {boolean} staysInRow Unless it has no more levels.
 */
export function callAcross(view, call, step, staysInRow) {
  const time = middleOf(
      {from: Math.max(call.from, view.from), to: Math.min(call.to, view.to)});
  const inRow =
      staysInRow && callNear(view, call.track, call.level + step, time);
  if (inRow && inRow.from <= call.to && inRow.to >= call.from) return inRow;
  const tracks = view.ranks.flatMap(rank => rank.tracks)
                     .filter(track => track.whole.calls.length);
  const next = tracks[tracks.indexOf(call.track) + step];
  if (!next) return undefined;
  const level =
      staysInRow ? 0 : clamp(call.level, 0, next.whole.calls.length - 1);
  return callNear(view, next, level, time);
}

/**
 * Of the calls that pass the test, the one that fills most of a stretch.
 * @param {TimelineView} view
 * @param {Track[]} tracks
 * @param {(site: import('./decode.js').CallSite) => boolean} isWanted
 * @param {{from: number, to: number}} [stretch] By default the whole run.
 */
export function longestCall(view, tracks, isWanted, stretch) {
  const {from, to} = stretch || view.data;
  /** @type {Call|undefined} */
  let longest;
  let most = -1;
  for (const track of tracks)
    track.whole.calls.forEach((whole, level) => {
      const calls =
          stretch ? callsAround(view, track, level, middleOf(stretch)) : whole;
      for (let at = firstAfter(calls, from); calls.from[at] <= to; ++at) {
        const inside =
            Math.min(calls.to[at], to) - Math.max(calls.from[at], from);
        const length = inside * calls.busy[at] / calls.count[at];
        if (length > most && isWanted(calls.site[at]))
          [most, longest] = [length, entryOf(track, level, calls, at)];
      }
    });
  return longest;
}
