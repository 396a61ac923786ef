// Draws the timeline on its canvas.

import {styleValue, tintFor} from '../categories.js';
import {shortName} from '../data.js';
import {prepareCanvas} from '../dom.js';
import {formatCount, formatMoment, formatShare, roundStep} from '../format.js';
import {state} from '../state.js';

import {HeatMap} from './heat.js';
import {idOfArrow} from './selection.js';
import {firstAfter, sharesByColumn, states} from './spans.js';
import {nameOfRank} from './tips.js';
import {layout} from './view.js';

/** @typedef {import('./decode.js').CallSite} CallSite */
/** @typedef {import('./decode.js').Calls} Calls */
/** @typedef {import('./view.js').Lane} Lane */
/**
 * @typedef {object} Marks What is drawn over the rows.
 * @property {number[]|null} band The two times between which the user drags.
 * @property {import('./selection.js').Call|undefined} call The selected one.
 * @property {import('./evidence.js').Wait|undefined} wait A finding's.
 * @property {(site: CallSite) => boolean} matches The search.
 */

export class TimelinePainter {
  /**
   * @param {import('./view.js').TimelineView} view
   * @param {HTMLCanvasElement} canvas
   */
  constructor(view, canvas) {
    this.view = view;
    this.canvas = canvas;
    this.pen = prepareCanvas(canvas, 1, 1);
    /** @type {Object<string, string>} */
    this.colours = {};
    /**
     * By name, filled as they are drawn.
     * @type {Map<string, import('../categories.js').Paint>}
     */
    this.tints = new Map();
    /** The whole run's, kept until the width changes. */
    this.overview = new Float32Array();
    /** @type {HeatMap|null} */
    this.heatMap = null;
    const phases = view.data.tracks.map(track => track.whole.phases);
    const shares = sharesByColumn(phases, view.data.from, view.data.to, 1);
    /** The states that the run has, and the one in which it waits most. */
    this.present = states.filter((_, at) => shares[at] > 0);
    [this.waiting = 'idle'] =
        this.present.filter(key => key !== 'compute' && key !== 'device')
            .sort(
                (a, b) =>
                    shares[states.indexOf(b)] - shares[states.indexOf(a)]);
  }

  /** @param {Marks} marks */
  paint({band, call, wait, matches}) {
    const view = this.view,
          pen = this.pen = prepareCanvas(this.canvas, view.width, view.height);
    for (const name
             of ['ink', 'dim', 'line', 'card', 'wash', 'accent', 'sans',
                 ...states])
      this.colours[name] = styleValue(name);
    this.tints.clear();
    this.heatMap = null;
    const lanes = view.visibleLanes();
    for (const lane of lanes)
      if (lane.kind === 'heat')
        this.paintRankAxis(lane);
      else
        this.paintLabel(lane);
    pen.save();
    pen.beginPath();
    pen.rect(layout.labels, layout.header, view.plotWidth(), view.height);
    pen.clip();
    for (const time of this.ticks().times)
      this.box('wash', Math.round(view.xOf(time)), 0, 1, view.height);
    for (const lane of lanes)
      if (lane.kind === 'heat')
        this.paintHeatMap(lane);
      else
        this.paintLane(lane, matches);
    if (wait) this.paintWait(wait);
    if (call) this.paintSelection(call);
    this.paintArrows();
    if (band) {
      pen.globalAlpha = 0.25;
      this.box(
          'accent', view.xOf(band[0]), 0, (band[1] - band[0]) / view.pixel(),
          view.height);
    }
    pen.restore();
    this.paintHeader();
  }

  /**
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  box(colour, x, y, width, height) {
    this.pen.fillStyle = this.colours[colour] || colour;
    this.pen.fillRect(x, y, width, height);
  }

  /**
   * @param {string} colour
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  write(colour, text, x, y, room = Infinity) {
    const width = this.pen.measureText(text).width;
    const fits = Math.floor(text.length * room / width) - 2;
    this.pen.fillStyle = this.colours[colour] || colour;
    if (width <= room || fits > 1)
      this.pen.fillText(
          width <= room ? text : `${text.slice(0, fits)}…`, x, y,
          Math.min(room, width));
  }

  ticks() {
    const step = roundStep(Math.max(110 * this.view.pixel(), 1));
    const times = [];
    for (let time = Math.ceil(this.view.from / step) * step;
         time <= this.view.to; time += step)
      times.push(time);
    return {step, times};
  }

  paintHeader() {
    const view = this.view, {from, to, tracks} = view.data,
          width = view.plotWidth(), top = 5;
    this.box('card', 0, 0, view.width, layout.header);
    if (this.overview.length !== width * states.length)
      this.overview = sharesByColumn(
          tracks.map(track => track.whole.phases), from, to, width);
    this.write('dim', 'Overview of all rows', 10, top + layout.overview / 2);
    this.paintShares(this.overview, top, layout.overview);
    const left = width * (view.from - from) / (to - from),
          right = width * (view.to - from) / (to - from);
    this.pen.globalAlpha = 0.7;
    this.box('card', layout.labels, top, left, layout.overview);
    this.box(
        'card', layout.labels + right, top, width - right, layout.overview);
    this.pen.globalAlpha = 1;
    this.pen.strokeStyle = this.colours.ink;
    if (right - left < width - 1)
      this.pen.strokeRect(
          Math.round(layout.labels + left) - 0.5, top - 0.5,
          Math.ceil(right - left) + 1, layout.overview + 1);
    const {step, times} = this.ticks();
    for (const time of times) {
      const x = Math.round(view.xOf(time)),
            text = formatMoment(time, step, view.to);
      this.box('dim', x, layout.header - 16, 1, 16);
      if (x + 4 + this.pen.measureText(text).width < view.width)
        this.write('dim', text, x + 4, layout.header - 10);
    }
    this.box('line', 0, layout.header - 1, view.width, 1);
  }

  /** @param {Lane} lane */
  paintLabel(lane) {
    const view = this.view, y = view.yOf(lane), [rank] = lane.ranks;
    const middle = y + lane.stripTop + lane.stripHeight / 2;
    const startsRank = lane.tracks[0] === rank.tracks[0];
    if (startsRank && lane.stripTop > 4)
      this.box('line', 0, y - 1, view.width, 1);
    if (startsRank) {
      this.write('dim', lane.kind === 'track' ? '▾' : '▸', 8, middle);
      this.pen.font = `600 11px ${this.colours.sans}`;
      this.write('ink', nameOfRank(rank.number), 20, middle);
      this.pen.font = `11px ${this.colours.sans}`;
    }
    this.pen.textAlign = 'right';
    const count = lane.tracks.length;
    const label = lane.kind === 'outlier' ? 'outlier' :
        count > 1                         ? `${count} rows` :
                                            lane.tracks[0].label;
    this.write(
        'dim', label, layout.labels - 6, middle,
        layout.labels - (startsRank ? 86 : 16));
    if (lane.hiddenLevels)
      this.write(
          'accent', `show ${lane.hiddenLevels} deeper levels`,
          layout.labels - 8, y + lane.height - 13);
    this.pen.textAlign = 'left';
  }

  /** @param {Lane} lane The heat map. */
  paintRankAxis(lane) {
    const top = this.view.yOf(lane) + lane.stripTop, count = lane.ranks.length;
    const step = 2 ** Math.ceil(Math.log2(28 * count / lane.stripHeight));
    this.pen.textAlign = 'right';
    for (let at = 0; at + step / 2 < count; at += Math.max(step, 1)) {
      const y = Math.round(top + lane.stripHeight * at / count),
            rank = lane.ranks[at];
      this.box('dim', layout.labels - 5, y, 5, 1);
      this.write(
          'dim',
          state.order === 'likeness' ? `computing ${formatShare(rank.work)}` :
                                       nameOfRank(rank.number),
          layout.labels - 8, y + 6);
    }
    this.pen.textAlign = 'left';
  }

  /** @param {Lane} lane */
  paintHeatMap(lane) {
    this.heatMap = new HeatMap(this.view, lane);
    this.pen.imageSmoothingEnabled = false;
    this.pen.drawImage(
        this.heatMap.picture(this.waiting), layout.labels,
        this.view.yOf(lane) + lane.stripTop, this.view.plotWidth(),
        lane.stripHeight);
  }

  /**
   * Stacks the states in each column.
   * @param {Float32Array} shares
   * @param {number} top
   * @param {number} height
   */
  paintShares(shares, top, height) {
    const count = states.length, columns = shares.length / count,
          below = new Float32Array(columns);
    states.forEach((key, which) => {
      let start = 0, low = 0, high = 0;
      for (let x = 0; x <= columns; ++x) {
        const nextLow = x < columns ? Math.round(below[x] * height) : -1;
        const nextHigh = x < columns ?
            Math.round((below[x] += shares[x * count + which]) * height) :
            -1;
        if (nextLow === low && nextHigh === high) continue;
        if (high > low)
          this.box(
              key, layout.labels + start, top + height - Math.min(high, height),
              x - start, Math.min(high, height) - low);
        [start, low, high] = [x, nextLow, nextHigh];
      }
    });
  }

  /** @param {Lane} lane @param {Marks['matches']} matches */
  paintLane(lane, matches) {
    const view = this.view, top = view.yOf(lane) + lane.stripTop;
    this.paintShares(
        sharesByColumn(
            view.phasesOf(lane.tracks), view.from, view.to, view.plotWidth()),
        top, lane.stripHeight);
    const thickness = Math.min(lane.stripTop - 1, 3);
    for (const track of state.path ? lane.tracks : [])
      for (const path of view.entriesOf(track).critical)
        this.forEachVisible(path, (_, x, width, filled) => {
          this.pen.globalAlpha = Math.max(filled, 0.1);
          this.box('ink', x, top - thickness - 1, width, thickness);
        });
    view.entriesOf(lane.tracks[0])
        .calls.slice(0, lane.levels)
        .forEach((calls, level) => {
          const y = view.yOfLevel(lane, level);
          if (y < view.height && y + layout.call > layout.header)
            this.paintCalls(calls, y, matches);
        });
    this.pen.globalAlpha = 1;
  }

  /**
   * Entries narrower than a pixel share it: it is drawn once, as the longest of
   * them, and `filled` is the part of it that they take.
   * @param {Calls} calls
   * @param {(at: number, x: number, width: number, filled: number) => void}
   *     draw
   */
  forEachVisible(calls, draw) {
    const view = this.view;
    let column = -1, filled = 0, longest = 0, chosen = 0;
    for (let at = firstAfter(calls, view.from);
         at < calls.to.length && calls.from[at] <= view.to; ++at) {
      const left = Math.max(view.xOf(calls.from[at]), layout.labels - 1);
      const right = Math.min(view.xOf(calls.to[at]), view.width);
      const busy = (right - left) * calls.busy[at];
      if (column >= 0 && (Math.floor(left) !== column || right - left >= 1)) {
        draw(chosen, column, 1, Math.min(filled, 1));
        [column, filled, longest] = [-1, 0, 0];
      }
      if (right - left >= 1) {
        draw(
            at, Math.round(left), Math.round(right) - Math.round(left),
            calls.busy[at]);
        continue;
      }
      column = Math.floor(left);
      filled += busy;
      if (busy >= longest) [longest, chosen] = [busy, at];
    }
    if (column >= 0) draw(chosen, column, 1, Math.min(filled, 1));
  }

  /**
   * Merged calls are as tall as the share of the time that they fill.
   * @param {Calls} calls
   * @param {number} y
   * @param {Marks['matches']} matches
   */
  paintCalls(calls, y, matches) {
    const full = layout.call - 1;
    this.forEachVisible(calls, (at, x, width, filled) => {
      const site = calls.site[at], count = calls.count[at],
            isFaded = !matches(site);
      const tint =
          this.tints.get(site.name) || tintFor(site.name, site.category);
      this.tints.set(site.name, tint);
      this.pen.globalAlpha = isFaded ? 0.2 : 1;
      const height = Math.max(Math.round(full * filled), 3);
      this.box(tint.fill, x, y, width - Number(width > 5), height);
      if (width < 26 || height < 13) return;
      const name = shortName(site.name), many = formatCount(count);
      const text = count === 1 ? name :
          calls.isMixed[at]    ? `${many} calls` :
                                 `${many} × ${name}`;
      this.pen.globalAlpha = 1;
      this.write(
          isFaded ? 'dim' : tint.ink, text, x + 4, y + full / 2 + 0.5,
          width - 8);
    });
  }

  /**
   * Draws a frame around a stretch of time.
   * @param {{from: number, to: number}} span
   * @param {number} y
   * @param {number} height
   */
  outline({from, to}, y, height) {
    const left = Math.max(this.view.xOf(from), 0),
          right = Math.min(this.view.xOf(to), this.view.width + 4);
    if (right < left) return;
    this.pen.strokeStyle = this.colours.ink;
    this.pen.lineWidth = 2;
    this.pen.strokeRect(
        Math.round(left), y, Math.max(Math.round(right - left), 2), height);
    this.pen.lineWidth = 1;
  }

  /** @param {import('./selection.js').Call} call */
  paintSelection(call) {
    const lane = this.view.laneOf.get(call.track);
    if (lane && call.level < lane.levels)
      this.outline(call, this.view.yOfLevel(lane, call.level), layout.call - 1);
  }

  /**
   * On the waiter's row, and on that of its cause.
   * @param {import('./evidence.js').Wait} wait
   */
  paintWait(wait) {
    this.pen.setLineDash([3, 3]);
    for (const track of [wait.waiter, wait.cause]) {
      const lane = track && this.view.laneOf.get(track);
      if (lane && lane.kind !== 'heat')
        this.outline(
            wait, this.view.yOf(lane) + lane.stripTop, lane.stripHeight);
    }
    this.pen.setLineDash([]);
  }

  paintArrows() {
    const view = this.view, pen = this.pen;
    pen.strokeStyle = pen.fillStyle = this.colours.ink;
    for (const arrow of view.arrows) {
      const isSelected = state.arrow !== '' && idOfArrow(arrow) === state.arrow;
      pen.globalAlpha = isSelected ? 1 : view.arrows.length > 100 ? 0.35 : 0.8;
      pen.lineWidth = isSelected ? 3 : 1;
      const x0 = view.xOf(arrow.tail.time),
            y0 = view.middleOf(arrow.tail.track);
      const x1 = view.xOf(arrow.head.time),
            y1 = view.middleOf(arrow.head.track);
      // A dashed line that reaches far outside the canvas takes very long.
      const yAt = (/** @type {number} */ x) =>
          y0 + (y1 - y0) * (x - x0) / (x1 - x0);
      const left = Math.max(x0, 0), right = Math.min(x1, view.width);
      pen.setLineDash(arrow.tag < 0 ? [4, 3] : []);
      pen.beginPath();
      pen.moveTo(left, left === x0 ? y0 : yAt(left));
      pen.lineTo(right, right === x1 ? y1 : yAt(right));
      pen.stroke();
      const angle = Math.atan2(y1 - y0, x1 - x0), size = isSelected ? 12 : 7;
      pen.beginPath();
      pen.moveTo(x1, y1);
      for (const side of [-0.4, 0.4])
        pen.lineTo(
            x1 - size * Math.cos(angle + side),
            y1 - size * Math.sin(angle + side));
      pen.fill();
    }
  }
}
