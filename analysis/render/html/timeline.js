// The timeline's section: its tools, and what the mouse and the keys do.
'use strict';

/** @type {TimelineSection|null} */
let timelineSection = null;

class TimelineSection {
  constructor() {
    const view = this.view = new TimelineView(decodeTimeline());
    this.canvas = el('canvas');
    this.canvas.tabIndex = 0;
    this.canvas.ariaLabel =
        'The timeline. Plus and minus zoom, and the arrow keys move.';
    this.painter = new TimelinePainter(view, this.canvas);
    this.spacer = el('div');
    this.scroller = el('div', 'card lanes', this.canvas, this.spacer);
    this.range = el('span', 'dim');
    this.range.id = 'range';
    this.advice = el('code');
    this.arrowNote = el('span', 'dim');
    this.search = searchBox('Highlight calls', query => this.highlight(query));
    /**
     * @type {{x: number, y: number, selects: boolean, hasMoved: boolean}|null}
     */
    this.drag = null;
    /** @type {number[]|null} */
    this.band = null;
    this.isDue = false;
    this.listen();
  }

  /** @returns {Child[]} */
  parts() {
    const view = this.view, {tracks, arrows} = view.data,
          {losses} = page.timeline;
    /**
     * @template T
     * @param {(value: T) => void} change
     * @returns {(value: T) => void}
     */
    const redrawing = change => value => {
      change(value);
      this.redraw();
    };
    const modes = /** @type {const} */ (['auto', 'always', 'never']);
    const foldAll = button('Fold or unfold all', () => {
      view.folded = new Set(view.folded.size ? [] : view.ranks.keys());
      this.redraw();
    });
    const hasPath = tracks.some(track => track.critical.length);
    const present = sharesByColumn(tracks, view.from, view.to, 1);
    return [
      el('div', 'bar-of-tools',
         button('Zoom in', () => this.press('+'), '+ or W'),
         button('Zoom out', () => this.press('-'), '− or S'),
         button('Show all', () => this.press('0'), '0'), this.range,
         el('span', 'grow'),
         chooser(
             'Calls', ['Calls on zooming', 'Calls always', 'States only'],
             redrawing(at => {
               view.callMode = modes[at];
             })),
         tracks.length > 1 && foldAll, this.search),
      losses.length > 0 &&
          el('p', 'warning', el('b', '', 'This timeline is summarised. '),
             `${losses.join(' ')} To see more, report with  `, this.advice),
      this.scroller,
      el('div', 'bar-of-tools',
         legend(states.filter((_, at) => present[at] > 0)), el('span', 'grow'),
         this.arrowNote,
         arrows.length > 0 &&
             checkBox(
                 redrawing(isOn => {
                   view.showsArrows = isOn;
                 }),
                 'Arrows'),
         hasPath &&
             checkBox(
                 redrawing(isOn => {
                   view.showsPath = isOn;
                 }),
                 el('span', 'swatch path'), 'Critical path')),
    ];
  }

  listen() {
    const canvas = this.canvas;
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
    addEventListener('themechange', () => this.redraw());
    this.scroller.onscroll = () => this.redraw();
    canvas.addEventListener(
        'wheel', event => this.onWheel(event), {passive: false});
    canvas.onpointerdown = event => this.onDown(event);
    canvas.onpointermove = event => this.onMove(event);
    canvas.onpointerup = event => this.onUp(event);
    canvas.onpointercancel = () => {
      this.drag = this.band = null;
    };
    canvas.onpointerleave = hideTooltip;
    canvas.ondblclick = event => {
      const [call] = this.view.callsAt(event.offsetX, event.offsetY);
      if (call) this.show(call.from, call.to, 0.05);
    };
    addEventListener('keydown', event => {
      const isTyping = event.target instanceof HTMLInputElement ||
          event.target instanceof HTMLSelectElement;
      if (canvas.offsetParent && !isTyping && !event.ctrlKey &&
          !event.metaKey && !event.altKey &&
          this.press(event.key.toLowerCase()))
        event.preventDefault();
    });
  }

  redraw() {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  draw() {
    const view = this.view, scroller = this.scroller;
    this.isDue = false;
    if (!scroller.clientWidth) return;
    // When calls appear or ranks fold, the lane at the top stays there.
    view.scroll = scroller.scrollTop;
    const anchor = view.laneAt(layout.header);
    const offset = anchor ? view.scroll - anchor.top : 0;
    view.height = scroller.clientHeight;
    this.canvas.style.height = `${view.height}px`;
    this.spacer.style.height =
        `${Math.max(view.layOut() + layout.header - view.height, 0)}px`;
    const moved = anchor && view.laneOf.get(anchor.tracks[0]);
    if (anchor && moved &&
        (moved.top !== anchor.top || moved.height !== anchor.height))
      scroller.scrollTop = moved.top + Math.min(offset, moved.height - 1);
    view.scroll = scroller.scrollTop;
    view.width = scroller.clientWidth;
    view.chooseArrows();
    this.painter.paint(this.band);
    const span = view.to - view.from, precision = span / 200;
    fill(
        this.range,
        `${formatMoment(view.from, precision, view.to)} to ${
            formatMoment(view.to, precision)} (${formatSpan(span)})`);
    const seconds = (/** @type {number} */ time) =>
        (time / 1e9)
            .toFixed(clamp(9 - Math.floor(Math.log10(precision)), 0, 9));
    fill(
        this.advice,
        span < view.data.to - view.data.from ?
            `--from ${seconds(view.from)} --to ${seconds(view.to)}` :
            '--from and --to (zoom in to get values)');
    fill(
        this.arrowNote,
        view.arrowsInView > view.arrows.length &&
            `Zoom in to see ${formatCount(view.arrowsInView)} arrows`);
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {number} margin As a share of their distance.
   */
  show(from, to, margin) {
    this.view.setRange(from - margin * (to - from), to + margin * (to - from));
    this.redraw();
  }

  /** @param {string} query In lower case: a part of a name or of a position. */
  highlight(query) {
    const view = this.view;
    view.matches = query ?
        view.data.sites.map(
            site =>
                `${site.name} ${formatPosition(site)}`.toLowerCase().includes(
                    query)) :
        null;
    this.redraw();
  }

  /**
   * Goes to the longest call at that position.
   * @param {StackFrame} frame
   */
  reveal(frame) {
    const view = this.view;
    this.search.value = frame.name;
    view.matches = view.data.sites.map(
        site => site.name === frame.name && site.line === frame.line);
    let longest = {
      length: 0,
      from: view.data.from,
      to: view.data.to,
      track: view.data.tracks[0]
    };
    for (const track of view.data.tracks)
      for (const calls of track.calls)
        for (let at = 0; at < calls.to.length; ++at) {
          const from = calls.from[at], to = calls.to[at],
                length = (to - from) * calls.busy[at] / calls.count[at];
          if (view.matches[calls.site[at]] && length > longest.length)
            longest = {length, from, to, track};
        }
    view.folded.delete(longest.track.rank);
    view.deep.add(longest.track);
    this.show(longest.from, longest.to, 1.5);
    this.draw();
    const lane = /** @type {Lane} */ (view.laneOf.get(longest.track));
    this.scroller.scrollTop = Math.min(
        lane.top, lane.top + lane.height + layout.header - view.height * 0.75);
  }

  /**
   * Returns whether the key means anything.
   * @param {string} key
   */
  press(key) {
    const view = this.view, step = view.plotWidth() / 8;
    if (['+', '=', 'w'].includes(key))
      view.zoom(0.5);
    else if (['-', 's'].includes(key))
      view.zoom(2);
    else if (['arrowleft', 'a'].includes(key))
      view.pan(-step);
    else if (['arrowright', 'd'].includes(key))
      view.pan(step);
    else if (['arrowup', 'arrowdown'].includes(key))
      this.scroller.scrollTop += key === 'arrowup' ? -60 : 60;
    else if (['0', 'home'].includes(key))
      view.setRange(view.data.from, view.data.to);
    else
      return false;
    hideTooltip();
    this.redraw();
    return true;
  }

  /**
   * Over the labels, the wheel scrolls as usual.
   * @param {WheelEvent} event
   */
  onWheel(event) {
    if (event.offsetX < layout.labels) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      this.view.pan(unit * (event.deltaX || event.deltaY));
    else
      this.view.zoom(
          Math.exp(unit * event.deltaY / 300), this.view.timeAt(event.offsetX));
    hideTooltip();
    this.redraw();
  }

  /** @param {PointerEvent} event */
  onDown(event) {
    if (event.button) return;
    const {offsetX: x, offsetY: y} = event;
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = {
      x,
      y,
      selects: x >= layout.labels && (event.shiftKey || y < layout.header),
      hasMoved: false
    };
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const view = this.view, drag = this.drag, {offsetX: x, offsetY: y} = event;
    if (!drag) {
      this.canvas.style.cursor = x < layout.labels ? 'pointer' :
          y < layout.header                        ? 'col-resize' :
                                                     'default';
      showTooltip(event, describePoint(view, x, y));
      return;
    }
    if (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < 4) return;
    drag.hasMoved = true;
    hideTooltip();
    const ends = [Math.min(x, drag.x), Math.max(x, drag.x)];
    if (drag.selects && drag.y < layout.overview + 6) {
      view.setRange(view.overviewTimeAt(ends[0]), view.overviewTimeAt(ends[1]));
    } else if (drag.selects) {
      this.band = ends.map(end => view.timeAt(end));
    } else {
      view.pan(drag.x - x);
      this.scroller.scrollTop += drag.y - y;
      Object.assign(drag, {x, y});
    }
    this.redraw();
  }

  /** @param {PointerEvent} event */
  onUp(event) {
    if (this.band)
      this.view.setRange(this.band[0], this.band[1]);
    else if (this.drag && !this.drag.hasMoved)
      this.onClick(event.offsetX, event.offsetY);
    this.drag = this.band = null;
    this.redraw();
  }

  /** @param {number} x @param {number} y */
  onClick(x, y) {
    const view = this.view, lane = view.laneAt(y);
    if (x >= layout.labels && y < layout.overview + 6) {
      view.pan(
          (view.overviewTimeAt(x) - (view.from + view.to) / 2) / view.pixel());
    } else if (
        lane && lane.hiddenLevels && view.levelAt(lane, y) >= lane.levels) {
      view.deep.add(lane.tracks[0]);
    } else if (lane && x < layout.labels) {
      if (!view.folded.delete(lane.tracks[0].rank))
        view.folded.add(lane.tracks[0].rank);
    } else if (lane) {
      const frames = view.callsAt(x, y).map(call => call.site);
      const label = `${nameOfTrack(lane.tracks[0])}, at ${
          formatMoment(view.timeAt(x), view.pixel())}`;
      showDetails(frames.length ? [{label, frames}] : []);
    }
  }
}

function buildTimeline() {
  timelineSection = new TimelineSection();
  return timelineSection.parts();
}
