// Decodes the timeline that HtmlTimeline.cpp has encoded. Times are
// nanoseconds.
'use strict';

/**
 * @typedef {{from: number[], to: number[]}} Spans In order, and apart.
 * @typedef {Spans & {shares: number[]}} Phases With a share for each state.
 * @typedef {Spans & {site: number[], count: number[], busy: number[],
 *                    isMixed: boolean[]}} Calls An entry may merge several.
 * @typedef {StackFrame & {state: number}} CallSite
 * @typedef {object} Track A thread or a stream.
 * @property {number} rank
 * @property {string} label
 * @property {string} name
 * @property {Phases} phases
 * @property {Calls[]} calls By depth.
 * @property {Calls[]} critical At most one.
 * @typedef {object} Arrow
 * @property {number} from
 * @property {number} to
 * @property {Track} sender
 * @property {Track} receiver
 * @property {number} tag -1 for a launch.
 * @property {number} bytes
 * @typedef {{from: number, to: number, sites: CallSite[], tracks: Track[],
 *            arrows: Arrow[]}} Timeline
 */

class NumberReader {
  /** @param {string} base64 */
  constructor(base64) {
    this.bytes = atob(base64);
    this.at = 0;
  }

  hasMore() {
    return this.at < this.bytes.length;
  }

  share() {
    return this.bytes.charCodeAt(this.at++) / 255;
  }

  /** Bit operators would cut it to 32 bits. */
  number() {
    let value = 0;
    for (let scale = 1;; scale *= 128) {
      const byte = this.bytes.charCodeAt(this.at++);
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  /**
   * @param {Spans} into
   * @param {() => void} readRest Of each entry.
   */
  spans(into, readRest) {
    let last = page.timeline.from;
    for (let left = this.number(); left > 0; --left) {
      into.from.push(last += this.number());
      into.to.push(last += this.number());
      readRest();
    }
  }
}

/** @param {string} text */
function decodePhases(text) {
  const reader = new NumberReader(text);
  /** @type {Phases} */
  const phases = {from: [], to: [], shares: []};
  reader.spans(phases, () => {
    const present = reader.number(), isOne = !(present & (present - 1));
    for (let state = 0; state < states.length; ++state)
      phases.shares.push(
          !(present >> state & 1) ? 0 :
              isOne               ? 1 :
                                    reader.share());
  });
  return phases;
}

/** @param {string} text */
function decodeCalls(text) {
  const reader = new NumberReader(text), levels = [];
  while (reader.hasMore()) {
    /** @type {Calls} */
    const calls =
        {from: [], to: [], site: [], count: [], busy: [], isMixed: []};
    reader.spans(calls, () => {
      const code = reader.number();
      calls.site.push(code >> 2);
      calls.isMixed.push((code & 2) > 0);
      calls.count.push(code & 1 ? reader.number() : 1);
      calls.busy.push(code & 1 ? reader.share() : 1);
    });
    levels.push(calls);
  }
  return levels;
}

/** @returns {Timeline} */
function decodeTimeline() {
  const raw = page.timeline;
  const tracks =
      raw.rows.map(([rank, label, name, phases, calls, critical]) => ({
                     rank,
                     label: texts[label],
                     name: texts[name],
                     phases: decodePhases(phases),
                     calls: decodeCalls(calls),
                     critical: decodeCalls(critical),
                   }));
  const reader = new NumberReader(raw.arrows), arrows = [];
  for (let from = 0; reader.hasMore();) {
    from += reader.number();
    const zigzag = reader.number();
    arrows.push({
      from,
      to: from + (zigzag % 2 ? -(zigzag + 1) : zigzag) / 2,
      sender: tracks[reader.number()],
      receiver: tracks[reader.number()],
      tag: reader.number() - 1,
      bytes: reader.number()
    });
  }
  const sites = raw.sites.map(
      ([name, file, line, state]) =>
          ({name: texts[name], file: texts[file], line, state}));
  return {from: raw.from, to: raw.to, sites, tracks, arrows};
}

/**
 * The first that ends at or after `time`.
 * @param {Spans} spans
 * @param {number} time
 */
function firstAfter(spans, time) {
  let low = 0, high = spans.to.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans.to[middle] < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/**
 * The one at `time`, or else one within `slack` of it, or -1.
 * @param {Spans} spans
 * @param {number} time
 * @param {number} slack
 */
function spanAt(spans, time, slack) {
  for (const reach of [0, slack]) {
    const at = firstAfter(spans, time - reach);
    if (at < spans.to.length && spans.from[at] <= time + reach) return at;
  }
  return -1;
}

/**
 * Cuts the time into columns, and gives each state's share of each column.
 * @param {Track[]} tracks
 * @param {number} from
 * @param {number} to
 * @param {number} columns
 */
function sharesByColumn(tracks, from, to, columns) {
  const count = states.length, shares = new Float32Array(columns * count);
  const scale = columns / (to - from);
  for (const {phases} of tracks)
    for (let at = firstAfter(phases, from);
         at < phases.to.length && phases.from[at] < to; ++at) {
      const left = Math.max((phases.from[at] - from) * scale, 0);
      const right = Math.min((phases.to[at] - from) * scale, columns);
      for (let state = 0; state < count; ++state) {
        const share = phases.shares[at * count + state] / tracks.length;
        for (let x = Math.floor(left); share && x < right; ++x)
          shares[x * count + state] +=
              share * (Math.min(right, x + 1) - Math.max(left, x));
      }
    }
  return shares;
}
