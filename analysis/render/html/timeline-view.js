// What part of the timeline is in view, where its lanes lie, and what is at a
// point.
'use strict';

/**
 * @typedef {object} Lane A track; or all of a folded rank's.
 * @property {Track[]} tracks
 * @property {boolean} startsRank
 * @property {boolean} isFolded
 * @property {number} top From the first lane's.
 * @property {number} height
 * @property {number} stripTop That of its states, within it.
 * @property {number} stripHeight
 * @property {number} levels Of calls.
 * @property {number} hiddenLevels
 */

/** In pixels. */
const layout = {
  labels: 164,
  overview: 30,
  header: 58,
  call: 17,
  right: 8
};

class TimelineView {
  /** @param {Timeline} data */
  constructor(data) {
    this.data = data;
    this.from = data.from;
    this.to = data.to;
    this.width = 0;
    this.height = 0;
    this.scroll = 0;
    /** @type {Map<number, Track[]>} */
    this.ranks = new Map();
    for (const track of data.tracks) {
      const own = this.ranks.get(track.rank) || [];
      own.push(track);
      this.ranks.set(track.rank, own);
    }
    /** @type {Set<number>} */
    this.folded = new Set(
        data.tracks.length > 32 && this.ranks.size > 4 ? this.ranks.keys() :
                                                         []);
    /**
     * Those that show every level of their calls.
     * @type {Set<Track>}
     */
    this.deep = new Set();
    /** @type {'auto'|'always'|'never'} */
    this.callMode = 'auto';
    this.showsArrows = true;
    this.showsPath = true;
    /**
     * By site, if there is a search.
     * @type {boolean[]|null}
     */
    this.matches = null;
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {Map<Track, Lane>} */
    this.laneOf = new Map();
    /** @type {Arrow[]} */
    this.arrows = [];
    this.arrowsInView = 0;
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
   * The middle of its states.
   * @param {Track} track
   */
  middleOf(track) {
    const lane = /** @type {Lane} */ (this.laneOf.get(track));
    return this.yOf(lane) + lane.stripTop + lane.stripHeight / 2;
  }

  /** @param {number} from @param {number} to */
  setRange(from, to) {
    const whole = this.data.to - this.data.from, narrowest = 50;
    const span = Math.min(Math.max(to - from, narrowest), whole);
    this.from =
        clamp((from + to - span) / 2, this.data.from, this.data.to - span);
    this.to = this.from + span;
  }

  /**
   * @param {number} factor Above 1 to zoom out.
   * @param {number} around
   */
  zoom(factor, around = (this.from + this.to) / 2) {
    this.setRange(
        around - (around - this.from) * factor,
        around + (this.to - around) * factor);
  }

  /** @param {number} pixels */
  pan(pixels) {
    const by = pixels * this.pixel();
    this.setRange(this.from + by, this.to + by);
  }

  /** With few tracks there is room for calls from the start. */
  showsCalls() {
    const isZoomed = 3 * (this.to - this.from) < this.data.to - this.data.from;
    return this.callMode === 'auto' ?
        isZoomed || this.data.tracks.length <= 6 || this.matches !== null :
        this.callMode === 'always';
  }

  /** Returns the height of all lanes. */
  layOut() {
    const showsCalls = this.showsCalls(), isDense = this.ranks.size > 32;
    const room = (this.height - layout.header) / this.data.tracks.length;
    const usualLevels = Math.max(Math.floor(room / layout.call) - 3, 8);
    const tallStrip = clamp(Math.floor(room) - 12, 18, 44);
    let top = 0;
    this.lanes = [];
    for (const [rank, all] of this.ranks) {
      const isFolded = this.folded.has(rank), isThin = isFolded && isDense;
      for (const tracks of isFolded ? [all] : all.map(track => [track])) {
        const depth = showsCalls && !isFolded ? tracks[0].calls.length : 0;
        const levels = this.deep.has(tracks[0]) || depth <= usualLevels + 1 ?
            depth :
            usualLevels;
        const stripTop = isThin ? 3 : 7,
              stripHeight = isThin ? 10 :
            !levels                ? tallStrip :
            room > 100             ? 22 :
                                     12;
        const height = stripTop + stripHeight + (isThin ? 1 : 5) +
            (levels ? 2 : 0) + layout.call * (levels + Number(depth > levels));
        const lane = {
          tracks,
          startsRank: tracks[0] === all[0],
          isFolded,
          top,
          height,
          stripTop,
          stripHeight,
          levels,
          hiddenLevels: depth - levels
        };
        this.lanes.push(lane);
        tracks.forEach(track => this.laneOf.set(track, lane));
        top += height;
      }
    }
    return top;
  }

  visibleLanes() {
    return this.lanes.filter(
        lane => this.yOf(lane) < this.height &&
            this.yOf(lane) + lane.height > layout.header);
  }

  /** More arrows than this would hide what lies under them. */
  chooseArrows() {
    const most = this.plotWidth() / 8, lanes = new Set(this.visibleLanes());
    const isSeen = (/** @type {Track} */ track) =>
        lanes.has(/** @type {Lane} */ (this.laneOf.get(track)));
    const all = !this.showsArrows ?
        [] :
        this.data.arrows.filter(
            arrow => arrow.to >= this.from && arrow.from <= this.to &&
                (isSeen(arrow.sender) || isSeen(arrow.receiver)));
    this.arrowsInView = all.length;
    this.arrows = all.length > 3 * most ? [] : all;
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
    return Math.floor(
        (y - this.yOf(lane) - lane.stripTop - lane.stripHeight - 2) /
        layout.call);
  }

  /** @param {number} x @param {number} y */
  arrowAt(x, y) {
    return this.arrows.find(arrow => {
      const x0 = this.xOf(arrow.from), y0 = this.middleOf(arrow.sender);
      const dx = this.xOf(arrow.to) - x0,
            dy = this.middleOf(arrow.receiver) - y0;
      const along = clamp(
          ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
      return Math.hypot(x0 + along * dx - x, y0 + along * dy - y) < 2.5;
    });
  }

  /**
   * The entries of calls at the point and above it, innermost first.
   * @param {number} x
   * @param {number} y
   */
  callsAt(x, y) {
    const lane = this.laneAt(y);
    if (!lane || lane.isFolded || x < layout.labels) return [];
    const level = this.levelAt(lane, y), found = [];
    if (level >= 0 && level >= lane.levels) return [];
    let time = this.timeAt(x);
    const levels =
        lane.tracks[0].calls.slice(0, level < 0 ? undefined : level + 1);
    for (const calls of levels.reverse()) {
      const at = spanAt(calls, time, level < 0 ? 0 : this.pixel());
      if (at < 0 && level >= 0) break;
      if (at < 0) continue;
      time = clamp(time, calls.from[at], calls.to[at]);
      found.push({
        site: this.data.sites[calls.site[at]],
        from: calls.from[at],
        to: calls.to[at],
        count: calls.count[at],
        busy: calls.busy[at],
        isMixed: calls.isMixed[at]
      });
    }
    return found;
  }
}
