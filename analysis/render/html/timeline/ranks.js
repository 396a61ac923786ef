// The ranks of the timeline, and which of them are unlike the others.

import {workByColumn} from './spans.js';

/** @typedef {import('./decode.js').Track} Track */
/**
 * @typedef {object} Rank
 * @property {number} number
 * @property {Track[]} tracks
 * @property {number} work The share of the whole run that it spends computing.
 */

/** @param {import('./decode.js').Timeline} timeline @returns {Rank[]} */
export function ranksOf({from, to, tracks}) {
  /** @type {Rank[]} */
  const ranks = [];
  for (const track of tracks) {
    if (ranks[ranks.length - 1]?.number !== track.rank)
      ranks.push({number: track.rank, tracks: [], work: 0});
    ranks[ranks.length - 1].tracks.push(track);
  }
  for (const rank of ranks)
    [rank.work] =
        workByColumn(rank.tracks.map(track => track.whole.phases), from, to, 1);
  return ranks;
}

/** @param {number[]} values */
export function medianOf(values) {
  return Float64Array.from(values).sort()[values.length >> 1];
}

/**
 * The few whose work lies furthest from the median, if that is far: by several
 * times the usual distance, and by a share of the run that matters.
 * @param {Rank[]} ranks
 */
export function outliersOf(ranks) {
  const most = 6, timesUsual = 6, leastShare = 0.02;
  const median = medianOf(ranks.map(rank => rank.work));
  const distance = (/** @type {Rank} */ rank) => Math.abs(rank.work - median);
  const least =
      Math.max(timesUsual * medianOf(ranks.map(distance)), leastShare);
  return ranks.filter(rank => distance(rank) > least)
      .sort((a, b) => distance(b) - distance(a))
      .slice(0, most);
}
