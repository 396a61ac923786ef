// What the mouse and the keys do on the timeline. All of it changes the state.

import {hideTooltip, showTooltip} from '../dom.js';
import {clamp, formatList, parseList} from '../format.js';
import {state, update, whileInSection} from '../state.js';

import {callAcross, callAtPoint, callBeside, callNear, idOfArrow, idOfCall, middleOf} from './selection.js';
import {describeCell, describePoint} from './tips.js';
import {layout} from './view.js';

/** @typedef {import('../state.js').Act} Act */
/** @typedef {import('./selection.js').Call} Call */
/** @typedef {import('./view.js').Lane} Lane */

/** How many ranks a click on the heat map opens. */
const openedRanks = 16;

/**
 * Whether the key is the focused control's own.
 * @param {KeyboardEvent} event
 */
function belongsToControl({target, key}) {
  if (target instanceof HTMLInputElement) return target.type !== 'checkbox';
  if (target instanceof HTMLSelectElement) return !/^[-+=0]$/.test(key);
  return key === 'Enter' &&
      (target instanceof HTMLButtonElement ||
       target instanceof HTMLAnchorElement);
}

export class TimelineInput {
  /** @param {import('./section.js').TimelineSection} section */
  constructor(section) {
    this.section = section;
    this.view = section.view;
    /**
     * @type {{x: number, y: number, selects: boolean, hasMoved: boolean}|null}
     */
    this.drag = null;
    /**
     * The call that the last click has selected.
     * @type {Call|undefined}
     */
    this.clicked = undefined;
    const {canvas} = section, signal = whileInSection();
    canvas.addEventListener(
        'wheel', event => this.onWheel(event), {passive: false});
    canvas.onpointerdown = event => this.onDown(event);
    canvas.onpointermove = event => this.onMove(event);
    canvas.onpointerup = () => this.onUp();
    canvas.onpointercancel = () => this.drag = section.band = null;
    canvas.onpointerleave = hideTooltip;
    // The first click of a double click opens the panes, and so the second may
    // land on those.
    addEventListener('mousedown', event => {
      if (event.detail > 1 && this.clicked) event.preventDefault();
    }, {signal, capture: true});
    addEventListener(
        'click', event => this.onAnyClick(event), {signal, capture: true});
    addEventListener('keydown', event => {
      if (!belongsToControl(event) && !event.ctrlKey && !event.metaKey &&
          !event.altKey &&
          this.press(
              event.key.toLowerCase(), event.repeat ? 'gesture' : 'step'))
        event.preventDefault();
    }, {signal});
  }

  /** @param {number} first @param {number} last @param {Act} act */
  setRange(first, last, act) {
    const [from, to] = this.view.possibleRange(first, last);
    hideTooltip();
    update({from, to}, act);
  }

  /**
   * @param {number} factor Above 1 to zoom out.
   * @param {number} around
   * @param {Act} act
   */
  zoom(factor, around, act) {
    const {from, to} = this.view;
    this.setRange(
        around - (around - from) * factor, around + (to - around) * factor,
        act);
  }

  /** @param {number} pixels @param {Act} act */
  pan(pixels, act) {
    const by = pixels * this.view.pixel();
    this.setRange(this.view.from + by, this.view.to + by, act);
  }

  /** @param {Call} call */
  zoomTo({from, to}) {
    const margin = 0.05 * (to - from);
    this.setRange(from - margin, to + margin, 'step');
  }

  /**
   * Moves to it, if it lies outside the range.
   * @param {Call|undefined} call
   */
  select(call) {
    if (!call) return;
    const view = this.view, half = (view.to - view.from) / 2;
    const near = clamp(middleOf(view), call.from, call.to);
    const [from, to] = view.possibleRange(near - half, near + half);
    const isOutside = call.to <= view.from || call.from >= view.to;
    update(
        {
          call: idOfCall(call),
          arrow: '',
          ...isOutside &&
              {
                from, to
              }
        },
        'gesture');
  }

  /** The outermost call in the middle of the first row in view. */
  firstCall() {
    const view = this.view;
    const track = view.visibleLanes()
                      .flatMap(lane => lane.tracks)
                      .find(each => each.whole.calls.length);
    return track && callNear(view, track, 0, middleOf(view));
  }

  /**
   * Returns whether the key means anything.
   * @param {string} key In lower case.
   * @param {Act} act
   */
  press(key, act) {
    const view = this.view, {call, scroller} = this.section;
    const isSeen = call && call.to > view.from && call.from < view.to;
    const centre =
        isSeen ? clamp(middleOf(call), view.from, view.to) : middleOf(view);
    const step = ['arrowleft', 'arrowup', 'pageup', 'a'].includes(key) ? -1 : 1;
    const isSideways = key === 'arrowleft' || key === 'arrowright';
    const isUpOrDown = /^(arrow|page)(up|down)$/.test(key);
    if (['+', '=', 'w'].includes(key))
      this.zoom(0.5, centre, act);
    else if (['-', 's'].includes(key))
      this.zoom(2, centre, act);
    else if (['0', 'home'].includes(key))
      this.setRange(view.data.from, view.data.to, act);
    else if (key === 'enter' && call)
      this.zoomTo(call);
    else if (key === 'enter' && view.isHeatMap())
      this.openRanks(view.lanes[0], 0);
    else if (key === 'enter')
      this.select(this.firstCall());
    else if (isSideways && call)
      this.select(callBeside(view, call, step));
    else if (isSideways || key === 'a' || key === 'd')
      this.pan(step * view.plotWidth() / 8, act);
    else if (isUpOrDown && call)
      this.select(callAcross(view, call, step, key.startsWith('arrow')));
    else if (isUpOrDown)
      scroller.scrollTop +=
          step * (key.startsWith('page') ? view.height - 100 : 60);
    else
      return false;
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
      this.pan(unit * (event.deltaX || event.deltaY), 'gesture');
    else
      this.zoom(
          Math.exp(unit * event.deltaY / 300), this.view.timeAt(event.offsetX),
          'gesture');
  }

  /** @param {PointerEvent} event */
  onDown(event) {
    if (event.button) return;
    const {offsetX: x, offsetY: y} = event;
    this.section.canvas.setPointerCapture(event.pointerId);
    const selects = x >= layout.labels && (event.shiftKey || y < layout.header);
    this.drag = {x, y, selects, hasMoved: false};
  }

  /** @param {number} x @param {number} y */
  heatCellAt(x, y) {
    const view = this.view, lane = view.laneAt(y);
    if (lane?.kind !== 'heat') return undefined;
    return this.section.painter.heatMap?.cellAt(
        (x - layout.labels) / view.plotWidth(),
        (y - view.yOf(lane) - lane.stripTop) / lane.stripHeight);
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const {offsetX: x, offsetY: y} = event, {canvas, painter} = this.section;
    const cell = this.heatCellAt(x, y);
    const isLink = x < layout.labels || cell || this.view.arrowAt(x, y);
    canvas.style.cursor = isLink ? 'pointer' :
        y < layout.header        ? 'col-resize' :
                                   'default';
    showTooltip(
        event,
        cell ? describeCell(cell, painter.heatMap?.perBand || 1) :
               describePoint(this.view, x, y));
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const view = this.view, drag = this.drag, {offsetX: x, offsetY: y} = event;
    if (!drag || !event.buttons) return this.hover(event);
    if (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < 4) return;
    drag.hasMoved = true;
    const ends = [Math.min(x, drag.x), Math.max(x, drag.x)];
    if (drag.selects && drag.y < layout.overview + 6) {
      this.setRange(
          view.overviewTimeAt(ends[0]), view.overviewTimeAt(ends[1]),
          'gesture');
    } else if (drag.selects) {
      this.section.band = ends.map(end => view.timeAt(end));
      this.section.redraw();
    } else {
      this.pan(drag.x - x, 'gesture');
      this.section.scroller.scrollTop += drag.y - y;
      Object.assign(drag, {x, y});
    }
  }

  onUp() {
    const {band} = this.section;
    this.section.band = null;
    if (band) this.setRange(band[0], band[1], 'step');
    this.section.redraw();
  }

  /** @param {MouseEvent} event Anywhere on the page. */
  onAnyClick(event) {
    const {clicked, drag} = this;
    this.clicked = undefined;
    this.drag = null;
    if (clicked && event.detail === 2) {
      event.stopPropagation();
      this.zoomTo(clicked);
    } else if (event.target === this.section.canvas && drag && !drag.hasMoved) {
      this.onClick(drag.x, drag.y);
    }
  }

  /**
   * Gives rows to a rank of the heat map or above it, and to its neighbours.
   * @param {Lane} lane
   * @param {number} position Among the lane's ranks.
   */
  openRanks(lane, position) {
    const all = lane.kind === 'heat' ? lane.ranks : this.view.ranks;
    const rank = lane.ranks[position];
    const first =
        clamp(all.indexOf(rank) - openedRanks / 2, 0, all.length - openedRanks);
    const numbers =
        all.slice(first, first + openedRanks).map(each => each.number);
    hideTooltip();
    update(
        {ranks: formatList(numbers), toggled: '', top: rank.tracks[0].number});
  }

  /** @param {number[]} numbers Of the ranks to fold, or to unfold. */
  toggleRanks(numbers) {
    const isToggled = parseList(state.toggled), changed = new Set(numbers);
    const toggled =
        this.view.allRanks.map(rank => rank.number)
            .filter(number => isToggled(number) !== changed.has(number));
    hideTooltip();
    update({toggled: formatList(toggled), call: ''});
  }

  /** @param {number} x @param {number} y */
  onClick(x, y) {
    const view = this.view, lane = view.laneAt(y), arrow = view.arrowAt(x, y);
    if (x >= layout.labels && y < layout.overview + 6)
      return this.pan(
          (view.overviewTimeAt(x) - middleOf(view)) / view.pixel(), 'step');
    if (!lane) return;
    if (view.isHeatMap())
      return this.openRanks(lane, this.heatCellAt(x, y)?.position || 0);
    if (lane.hiddenLevels && view.levelAt(lane, y) >= lane.levels)
      return update({
        deep: [state.deep, lane.tracks[0].number]
                  .filter(each => each !== '')
                  .join()
      });
    if (x >= layout.labels && arrow)
      return update({arrow: idOfArrow(arrow), call: ''});
    if (x < layout.labels || lane.kind === 'folded')
      return this.toggleRanks([lane.ranks[0].number]);
    this.clicked = callAtPoint(view, x, y);
    // On a row of states alone, a served page has yet to get the calls.
    const {rank, thread} = lane.tracks[0],
                 isOnStates = view.levelAt(lane, y) < 0;
    const call = isOnStates ?
        `${rank}_${thread}_${Math.round(view.timeAt(x))}` :
        this.clicked ? idOfCall(this.clicked) :
                       '';
    update({call, arrow: ''});
  }
}
