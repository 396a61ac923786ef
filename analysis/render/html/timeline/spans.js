// Searches and sums a row's entries.

import {page} from '../data.js';

/** @typedef {import('./decode.js').Spans} Spans */
/** @typedef {import('./decode.js').Phases} Phases */

/** The timeline's states, as categories. */
export const states = page.stateKeys;

/**
 * The first that ends at or after `time`.
 * @param {Spans} spans
 * @param {number} time
 */
export function firstAfter(spans, time) {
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
export function spanAt(spans, time, slack) {
  for (const reach of [0, slack]) {
    const at = firstAfter(spans, time - reach);
    if (at < spans.to.length && spans.from[at] <= time + reach) return at;
  }
  return -1;
}

/**
 * Cuts the time into columns, and gives each state's share of each column.
 * @param {Phases[]} rows
 * @param {number} from
 * @param {number} to
 * @param {number} columns
 */
export function sharesByColumn(rows, from, to, columns) {
  const count = states.length, shares = new Float32Array(columns * count);
  const scale = columns / (to - from);
  for (const phases of rows)
    for (let at = firstAfter(phases, from);
         at < phases.to.length && phases.from[at] < to; ++at) {
      const left = Math.max((phases.from[at] - from) * scale, 0);
      const right = Math.min((phases.to[at] - from) * scale, columns);
      for (let state = 0; state < count; ++state) {
        const share = phases.shares[at * count + state] / rows.length;
        for (let x = Math.floor(left); share && x < right; ++x)
          shares[x * count + state] +=
              share * (Math.min(right, x + 1) - Math.max(left, x));
      }
    }
  return shares;
}

const compute = states.indexOf('compute'), device = states.indexOf('device');

/**
 * The same for the share that is spent computing, on the host or on a device.
 * @param {Phases[]} rows
 * @param {number} from
 * @param {number} to
 * @param {number} columns
 */
export function workByColumn(rows, from, to, columns) {
  const work = new Float32Array(columns), scale = columns / (to - from);
  for (const phases of rows)
    for (let at = firstAfter(phases, from);
         at < phases.to.length && phases.from[at] < to; ++at) {
      const left = Math.max((phases.from[at] - from) * scale, 0);
      const right = Math.min((phases.to[at] - from) * scale, columns);
      const first = at * states.length;
      const share =
          (phases.shares[first + compute] + phases.shares[first + device]) /
          rows.length;
      for (let x = Math.floor(left); share && x < right; ++x)
        work[x] += share * (Math.min(right, x + 1) - Math.max(left, x));
    }
  return work;
}
