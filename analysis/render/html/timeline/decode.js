// Decodes the timeline that HtmlTimeline.cpp has encoded. Times are
// nanoseconds.

import {states} from './spans.js';

/**
 * @typedef {object} RawTimeline Its texts are numbers.
 * @property {number} from
 * @property {number} to
 * @property {number[][]} sites Name, file, line and state.
 * @property {[number, number, number, number, string, string, string][]} rows
 *     Rank, thread, label, name, states, calls and critical path.
 * @property {string} arrows
 * @property {boolean} lacksArrows There are too many to give.
 * @property {string[]} losses
 *
 * @typedef {import('../stacks.js').StackFrame & {category: string}} CallSite
 * @typedef {{from: number[], to: number[]}} Spans In order, and apart.
 * @typedef {Spans & {shares: Float32Array}} Phases With a share for each state.
 * @typedef {Spans & {site: CallSite[], count: number[], busy: number[],
 *                    isMixed: boolean[]}} Calls An entry may merge several.
 * @typedef {object} Entries
 * @property {Phases} phases
 * @property {Calls[]} calls By depth.
 * @property {Calls[]} critical At most one.
 * @typedef {object} Track A thread or a stream.
 * @property {number} number Its position among all.
 * @property {number} rank
 * @property {number} thread
 * @property {string} label
 * @property {string} name
 * @property {Entries} whole Those of the whole run.
 * @typedef {{track: Track, time: number, site: CallSite, waited: number}}
 *     ArrowEnd
 * @typedef {object} Arrow
 * @property {ArrowEnd} tail
 * @property {ArrowEnd} head
 * @property {number} tag -1 for a launch.
 * @property {number} bytes
 * @typedef {{from: number, to: number, tracks: Track[], arrows: Arrow[],
 *            lacksArrows: boolean}} Timeline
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
   * @param {number} count
   * @param {Spans} into
   * @param {(at: number) => void} readRest Of each entry.
   */
  spans(count, into, readRest) {
    for (let at = 0, last = 0; at < count; ++at) {
      into.from.push(last += this.number());
      into.to.push(last += this.number());
      readRest(at);
    }
  }
}

/** @param {string} text @returns {Phases} */
function decodePhases(text) {
  const reader = new NumberReader(text), count = text ? reader.number() : 0;
  const phases = {
    from: [],
    to: [],
    shares: new Float32Array(count * states.length)
  };
  reader.spans(count, phases, at => {
    const present = reader.number(), isOne = !(present & (present - 1));
    for (let state = 0; present >> state; ++state)
      if (present >> state & 1)
        phases.shares[at * states.length + state] = isOne ? 1 : reader.share();
  });
  return phases;
}

/** @param {string} text @param {CallSite[]} sites */
function decodeCalls(text, sites) {
  const reader = new NumberReader(text), levels = [];
  while (reader.hasMore()) {
    /** @type {Calls} */
    const calls =
        {from: [], to: [], site: [], count: [], busy: [], isMixed: []};
    reader.spans(reader.number(), calls, () => {
      const code = reader.number();
      calls.site.push(sites[code >> 2]);
      calls.isMixed.push((code & 2) > 0);
      calls.count.push(code & 1 ? reader.number() : 1);
      calls.busy.push(code & 1 ? reader.share() : 1);
    });
    levels.push(calls);
  }
  return levels;
}

/** @param {string} text @param {Track[]} tracks @param {CallSite[]} sites */
function decodeArrows(text, tracks, sites) {
  const reader = new NumberReader(text);
  /** @type {Arrow[]} */
  const arrows = [];
  for (let from = 0; reader.hasMore();) {
    const [gap, zigzag, sender, receiver, tag, bytes, send, receive, ...waited] =
        Array.from({length: 10}, () => reader.number());
    from += gap;
    const to = from + (zigzag % 2 ? -(zigzag + 1) : zigzag) / 2;
    arrows.push({
      tail: {
        track: tracks[sender],
        time: from,
        site: sites[send],
        waited: waited[0]
      },
      head: {
        track: tracks[receiver],
        time: to,
        site: sites[receive],
        waited: waited[1]
      },
      tag: tag - 1,
      bytes
    });
  }
  return arrows;
}

/**
 * @param {RawTimeline} raw
 * @param {string[]} texts
 * @param {Track[]} [allTracks] Those that its arrows name, if it has only some.
 * @returns {Timeline}
 */
export function decodeTimeline(raw, texts, allTracks) {
  const sites = raw.sites.map(([name, file, line, state]) => ({
                                name: texts[name],
                                file: texts[file],
                                line,
                                category: states[state]
                              }));
  const tracks = raw.rows.map(
      ([rank, thread, label, name, phases, calls, critical], number) => ({
        number,
        rank,
        thread,
        label: texts[label],
        name: texts[name],
        whole: {
          phases: decodePhases(phases),
          calls: decodeCalls(calls, sites),
          critical: decodeCalls(critical, sites)
        },
      }));
  const arrows = decodeArrows(raw.arrows, allTracks || tracks, sites);
  return {
    from: raw.from,
    to: raw.to,
    tracks,
    arrows,
    lacksArrows: raw.lacksArrows
  };
}
