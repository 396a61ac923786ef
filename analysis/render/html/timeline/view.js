// What part of the timeline is in view, where its lanes lie, and what is at a
// point.

import {clamp, parseList} from '../format.js';
import {state} from '../state.js';

import {outliersOf, ranksOf} from './ranks.js';

/** @typedef {import('./decode.js').Arrow} Arrow */
/** @typedef {import('./decode.js').Entries} Entries */
/** @typedef {import('./decode.js').Timeline} Timeline */
/** @typedef {import('./decode.js').Track} Track */
/** @typedef {import('./ranks.js').Rank} Rank */
/**
 * @typedef {object} Lane
 * @property {'track'|'folded'|'outlier'|'heat'} kind It has one track; all of
 *     one rank's, among the others or above the heat map; or that whole map.
 * @property {Rank[]} ranks
 * @property {Track[]} tracks
 * @property {number} top From the first lane's.
 * @property {number} height
 * @property {number} stripTop That of its states, within it.
 * @property {number} stripHeight
 * @property {number} levels Of calls.
 * @property {number} hiddenLevels
 */

/** In pixels. */
export const layout = {
  labels: 164,
  overview: 30,
  header: 58,
  call: 17,
  right: 8
};

/** More ranks than this are a heat map. */
export const mostRanksAsRows = 64;

export class TimelineView {
  /** @param {Timeline} data */
  constructor(data) {
    this.data = data;
    this.allRanks = ranksOf(data);
    /** Those that the reader has chosen. */
    this.ranks = this.allRanks;
    this.lacksChosen = false;
    this.from = data.from;
    this.to = data.to;
    this.width = 0;
    this.height = 0;
    this.scroll = 0;
    /**
     * The server's last answer; or in a file, a finding's close-up.
     * @type {(Timeline & {entries: Map<Track, Entries>})|null}
     */
    this.detail = null;
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {Map<Track, Lane>} */
    this.laneOf = new Map();
    /** @type {Arrow[]} */
    this.arrows = [];
    /** Some arrows in view are not drawn, for being too many. */
    this.hidesArrows = false;
  }

  followState() {
    [this.from, this.to] = state.to ? this.possibleRange(state.from, state.to) :
                                      [this.data.from, this.data.to];
    const hasRank = parseList(state.ranks), hasRow = parseList(state.rows);
    const chosen =
        this.allRanks.filter(rank => !state.ranks || hasRank(rank.number))
            .map(rank => ({
                   ...rank,
                   tracks: rank.tracks.filter(
                       track => !state.rows || hasRow(track.number))
                 }))
            .filter(rank => rank.tracks.length);
    this.lacksChosen = !chosen.length;
    this.ranks = chosen.length ? chosen : this.allRanks;
  }

  /**
   * The nearest that lies within the run, in whole nanoseconds.
   * @param {number} from
   * @param {number} to
   */
  possibleRange(from, to) {
    const whole = this.data.to - this.data.from, narrowest = 50;
    const span = Math.round(Math.min(Math.max(to - from, narrowest), whole));
    const first = Math.round(
        clamp((from + to - span) / 2, this.data.from, this.data.to - span));
    return [first, first + span];
  }

  /** The detail, if it covers the range. */
  currentDetail() {
    const detail = this.detail;
    return detail && detail.from <= this.from && detail.to >= this.to ? detail :
                                                                        null;
  }

  /**
   * The finest that the page has.
   * @param {Track} track
   */
  entriesOf(track) {
    return this.currentDetail()?.entries.get(track) || track.whole;
  }

  /** @param {Track[]} tracks */
  phasesOf(tracks) {
    return tracks.map(track => this.entriesOf(track).phases);
  }

  /** @param {number} rank @param {number} thread */
  trackOf(rank, thread) {
    return this.data.tracks.find(
        track => track.rank === rank && track.thread === thread);
  }

  selectedTrack() {
    const [rank, thread] = state.call.split('_').map(Number);
    return this.trackOf(rank, thread);
  }

  plotWidth() {
    return Math.max(this.width - layout.labels - layout.right, 1);
  }

  /** The time that a pixel stands for. */
  pixel() {
    return (this.to - this.from) / this.plotWidth();
  }

  /** @param {number} time */
  xOf(time) {
    return layout.labels + (time - this.from) / this.pixel();
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - layout.labels) * this.pixel();
  }

  /**
   * The same in the overview.
   * @param {number} x
   */
  overviewTimeAt(x) {
    return this.data.from +
        (x - layout.labels) / this.plotWidth() *
        (this.data.to - this.data.from);
  }

  /** @param {Lane} lane */
  yOf(lane) {
    return layout.header + lane.top - this.scroll;
  }

  /**
   * The top of a level of its calls.
   * @param {Lane} lane
   * @param {number} level
   */
  yOfLevel(lane, level) {
    return this.yOf(lane) + lane.stripTop + lane.stripHeight + 2 +
        level * layout.call;
  }

  /**
   * The middle of its states.
   * @param {Track} track One that has a lane.
   */
  middleOf(track) {
    const lane = /** @type {Lane} */ (this.laneOf.get(track));
    return this.yOf(lane) + lane.stripTop + lane.stripHeight / 2;
  }

  isHeatMap() {
    return this.ranks.length > mostRanksAsRows;
  }

  trackCount() {
    return this.ranks.reduce((count, rank) => count + rank.tracks.length, 0);
  }

  /** Many ranks of several threads start folded. */
  startsFolded() {
    const count = this.trackCount();
    return count > 32 && this.ranks.length > 4 && count > this.ranks.length;
  }

  /** With few tracks there is room for calls from the start. */
  showsCalls() {
    const isZoomed = 3 * (this.to - this.from) < this.data.to - this.data.from;
    return state.calls === 'auto' ?
        isZoomed && this.trackCount() <= mostRanksAsRows * 4 ||
            this.trackCount() <= 6 || state.search !== '' :
        state.calls === 'always';
  }

  /**
   * Puts a lane below the others.
   * @param {Omit<Lane, 'top'|'height'>} shape
   * @param {number} gap Below it.
   */
  addLane(shape, gap) {
    const rows = shape.levels + Number(shape.hiddenLevels > 0);
    const height = shape.stripTop + shape.stripHeight + gap +
        (rows ? 2 + rows * layout.call : 0);
    const lane = {...shape, top: this.lanesHeight(), height};
    this.lanes.push(lane);
    for (const track of lane.tracks) this.laneOf.set(track, lane);
  }

  lanesHeight() {
    const last = this.lanes[this.lanes.length - 1];
    return last ? last.top + last.height : 0;
  }

  layOut() {
    this.lanes = [];
    this.laneOf.clear();
    if (this.isHeatMap())
      this.layOutHeatMap();
    else
      this.layOutRows();
  }

  layOutHeatMap() {
    const plain = {levels: 0, hiddenLevels: 0, stripTop: 4};
    for (const rank of outliersOf(this.ranks))
      this.addLane(
          {
            ...plain,
            kind: 'outlier',
            ranks: [rank],
            tracks: rank.tracks,
            stripHeight: 12
          },
          1);
    const ranks = state.order === 'likeness' ?
        [...this.ranks].sort((a, b) => b.work - a.work) :
        this.ranks;
    const room = this.height - layout.header - this.lanesHeight() - 8;
    this.addLane(
        {
          ...plain,
          kind: 'heat',
          ranks,
          tracks: ranks.flatMap(rank => rank.tracks),
          stripHeight: Math.max(room, 60)
        },
        0);
  }

  layOutRows() {
    const showsCalls = this.showsCalls(), startsFolded = this.startsFolded();
    const isToggled = parseList(state.toggled), isDeep = parseList(state.deep);
    const selected = this.selectedTrack();
    // By the window, so that the lanes stay as they are when the panes open.
    const room = 0.7 * innerHeight / this.trackCount();
    const usualLevels = Math.max(Math.floor(room / layout.call) - 3, 8);
    for (const rank of this.ranks) {
      const isFolded = startsFolded !== isToggled(rank.number) &&
          selected?.rank !== rank.number;
      for (const tracks of isFolded ? [rank.tracks] :
                                      rank.tracks.map(track => [track])) {
        const [track] = tracks, isSelected = track === selected;
        const depth = (showsCalls || isSelected) && !isFolded ?
            track.whole.calls.length :
            0;
        const levels =
            isSelected || isDeep(track.number) || depth <= usualLevels + 1 ?
            depth :
            usualLevels;
        const isThin = !levels && this.ranks.length > 24;
        const stripHeight = isThin ? 11 :
            !levels                ? clamp(Math.floor(room) - 12, 18, 44) :
            room > 100             ? 22 :
                                     12;
        this.addLane(
            {
              kind: isFolded ? 'folded' : 'track',
              ranks: [rank],
              tracks,
              stripTop: isThin ? 3 : 7,
              stripHeight,
              levels,
              hiddenLevels: depth - levels
            },
            isThin ? 1 : 5);
      }
    }
  }

  visibleLanes() {
    return this.lanes.filter(
        lane => this.yOf(lane) < this.height &&
            this.yOf(lane) + lane.height > layout.header);
  }

  /** All that the page has near the range. */
  knownArrows() {
    return (this.currentDetail() || this.data).arrows;
  }

  /** More arrows than this would hide what lies under them. */
  chooseArrows() {
    const most = 3 * this.plotWidth() / 8,
          visible = new Set(this.visibleLanes());
    const isWanted = state.arrows && !this.isHeatMap();
    const all = (isWanted ? this.knownArrows() : []).filter(({tail, head}) => {
      if (head.time < this.from || tail.time > this.to) return false;
      const sender = this.laneOf.get(tail.track),
            receiver = this.laneOf.get(head.track);
      return sender && receiver &&
          (visible.has(sender) || visible.has(receiver));
    });
    this.hidesArrows = isWanted &&
        (all.length > most || (this.currentDetail() || this.data).lacksArrows);
    this.arrows = this.hidesArrows ? [] : all;
  }

  /** @param {number} y */
  laneAt(y) {
    return y < layout.header ?
        undefined :
        this.lanes.find(lane => y < this.yOf(lane) + lane.height);
  }

  /**
   * Negative on the lane's states.
   * @param {Lane} lane
   * @param {number} y
   */
  levelAt(lane, y) {
    return Math.floor((y - this.yOfLevel(lane, 0)) / layout.call);
  }

  /**
   * The nearest, if it is near.
   * @param {number} x
   * @param {number} y
   */
  arrowAt(x, y) {
    let nearest = undefined, least = 3;
    for (const arrow of this.arrows) {
      const x0 = this.xOf(arrow.tail.time),
            y0 = this.middleOf(arrow.tail.track);
      const dx = this.xOf(arrow.head.time) - x0,
            dy = this.middleOf(arrow.head.track) - y0;
      const along = clamp(
          ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
      const distance = Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
      if (distance < least) [nearest, least] = [arrow, distance];
    }
    return nearest;
  }
}
