// The heat map, for more ranks than have room for a row each. Its colour is the
// share of the time spent computing.

import {blend, channelsOf} from '../categories.js';
import {el} from '../dom.js';
import {clamp} from '../format.js';

import {workByColumn} from './spans.js';

/** @typedef {import('./view.js').Lane} Lane */
/** @typedef {import('./view.js').TimelineView} TimelineView */

/** @param {TimelineView} view */
export function heatColumns(view) {
  return Math.ceil(view.plotWidth() / 4);
}

/**
 * A band of the map stands for several ranks. A mean would hide the one among
 * them that is late, so each cell shows the rank that is furthest from the mean
 * of all ranks at that time.
 */
export class HeatMap {
  /** @param {TimelineView} view @param {Lane} lane */
  constructor(view, lane) {
    const {ranks} = lane, columns = this.columns = heatColumns(view);
    this.perBand = Math.ceil(ranks.length / Math.max(lane.height >> 1, 1));
    this.bands = Math.ceil(ranks.length / this.perBand);
    this.lane = lane;
    const rows = ranks.map(
        rank => workByColumn(
            view.phasesOf(rank.tracks), view.from, view.to, columns));
    this.means = new Float32Array(columns);
    for (const row of rows)
      for (let x = 0; x < columns; ++x) this.means[x] += row[x] / rows.length;
    /** By cell: the work that it shows, and the position of that rank. */
    this.work = new Float32Array(this.bands * columns);
    this.shown = new Uint32Array(this.bands * columns);
    rows.forEach((row, at) => {
      const first = Math.floor(at / this.perBand) * columns;
      for (let x = 0; x < columns; ++x)
        if (at % this.perBand === 0 ||
            Math.abs(row[x] - this.means[x]) >
                Math.abs(this.work[first + x] - this.means[x])) {
          this.work[first + x] = row[x];
          this.shown[first + x] = at;
        }
    });
    // The scale spans what is in view, but not just its noise.
    const narrowest = 0.1, sorted = this.work.slice().sort();
    this.most = clamp(sorted[sorted.length - 1], narrowest, 1);
    this.least = Math.min(
        sorted[Math.floor(0.02 * sorted.length)], this.most - narrowest);
  }

  /**
   * A pixel for each cell.
   * @param {string} waiting The category whose colour stands for no work.
   */
  picture(waiting) {
    const low = channelsOf(waiting), high = channelsOf('compute'), steps = 64;
    const palette = Array.from(
        {length: steps + 1}, (_, at) => [...blend(low, high, at / steps), 255]);
    const image = new ImageData(this.columns, this.bands);
    this.work.forEach((work, at) => {
      const share = clamp((work - this.least) / (this.most - this.least), 0, 1);
      image.data.set(palette[Math.round(steps * share)], 4 * at);
    });
    const canvas = el('canvas');
    canvas.width = this.columns;
    canvas.height = this.bands;
    canvas.getContext('2d')?.putImageData(image, 0, 0);
    return canvas;
  }

  /**
   * @param {number} across
   * @param {number} down Both as shares of the map.
   */
  cellAt(across, down) {
    const x = clamp(Math.floor(across * this.columns), 0, this.columns - 1);
    const band = clamp(Math.floor(down * this.bands), 0, this.bands - 1);
    const at = band * this.columns + x;
    return {
      position: this.shown[at],
      rank: this.lane.ranks[this.shown[at]],
      work: this.work[at],
      mean: this.means[x]
    };
  }
}
