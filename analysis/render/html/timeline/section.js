// The timeline's section: its tools, and the drawing of what the state says.

import {page, texts} from '../data.js';
import {showDetails} from '../details.js';
import {button, chooser, el, fill, legend, ramp, textBox, toggle} from '../dom.js';
import {currentFinding} from '../findings.js';
import {clamp, formatCount, formatMoment, formatPosition, formatShare, formatSpan, matcherOf, typeset} from '../format.js';
import {allKeys, state, update, watch, whileInSection} from '../state.js';
import {watchLook} from '../theme.js';

import {decodeTimeline} from './decode.js';
import {DetailLoader} from './detail.js';
import {showing, showingFinding, typicalWait, useCloseUp} from './evidence.js';
import {TimelineInput} from './input.js';
import {TimelinePainter} from './paint.js';
import {findCall, idOfArrow} from './selection.js';
import {detailOfArrow, detailOfCall} from './tips.js';
import {layout, mostRanksAsRows, TimelineView} from './view.js';

/** @typedef {import('./decode.js').CallSite} CallSite */

/**
 * Decoded when it is first shown.
 * @type {TimelineView|undefined}
 */
let sharedView;

/** Whether a site matches the search, by its name or its position. */
function siteMatcher() {
  const matches = matcherOf(state.search);
  /** @type {Map<CallSite, boolean>} */
  const known = new Map();
  return (/** @type {CallSite} */ site) => {
    if (!known.has(site))
      known.set(site, matches(`${site.name} ${formatPosition(site)}`));
    return known.get(site) === true;
  };
}

export class TimelineSection {
  /** @param {TimelineView} view */
  constructor(view) {
    this.view = view;
    // Tests and benchmarks ask the view where things are drawn.
    this.canvas = Object.assign(el('canvas'), {view});
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute(
        'aria-label',
        'The timeline. Plus and minus zoom, Enter selects a call, and the arrow keys move.');
    this.painter = new TimelinePainter(view, this.canvas);
    this.loader =
        page.isServed ? new DetailLoader(view, () => this.redraw()) : null;
    this.spacer = el('div');
    this.scroller = el('div', 'card lanes', this.canvas, this.spacer);
    this.range = el('span', 'dim grow');
    this.range.id = 'range';
    this.advice = el('code');
    this.key = el('span', 'legend grow');
    this.note = el('span', 'dim');
    /** The tools for rows, and those for the heat map. */
    this.rowTools = [el('span', 'legend'), el('span', 'legend')];
    this.heatTools = el('span');
    this.allRows = view.allRanks.length > mostRanksAsRows ?
        button(
            'Heat map',
            () => update({ranks: '', rows: '', call: '', arrow: ''})) :
        button('All rows', () => update({ranks: '', rows: '', calls: 'auto'}));
    /** @type {number[]|null} */
    this.band = null;
    /** @type {import('./selection.js').Call|undefined} */
    this.call = undefined;
    /** What the panes show, and the row that was last put at the top. */
    this.shown = '';
    this.top = -1;
    this.isDue = false;
    this.lacksEvidence = false;
    this.life = whileInSection();
    this.input = new TimelineInput(this);
    this.scroller.onscroll = () => this.redraw();
    watch(allKeys, () => {
      view.followState();
      this.redraw();
    });
    watch([], () => this.arrive());
    watchLook(this.scroller, () => {
      this.keepsSelectionInSight = true;
      this.redraw();
    });
    this.keepsSelectionInSight = true;
  }

  /** A link from a finding or from the crash leaves the range to this. */
  arrive() {
    const view = this.view, finding = currentFinding(),
          track = view.selectedTrack();
    const wait = typicalWait(view, finding);
    if (wait) useCloseUp(view, wait);
    if (finding && !state.to) {
      update(showingFinding(view, finding), 'aside');
      this.lacksEvidence = !state.to;
    }
    if (track && state.call.endsWith('last'))
      update(showing(view, view.data, [track]), 'aside');
    this.canvas.focus({preventScroll: true});
  }

  /** @returns {import('../dom.js').Child[]} */
  parts() {
    const {data, allRanks} = this.view, {losses} = page.timeline;
    const presser = (/** @type {string} */ key) => () =>
        this.input.press(key, 'step');
    const foldAll = () => state.toggled ?
        update({toggled: ''}) :
        this.input.toggleRanks(this.view.ranks.map(rank => rank.number));
    fill(
        this.rowTools[0], this.allRows, chooser('Calls', 'calls', {
          auto: 'Calls on zooming',
          always: 'Calls always',
          never: 'States only'
        }),
        data.tracks.length > allRanks.length &&
            button('Fold or unfold all', foldAll));
    fill(
        this.rowTools[1],
        (data.arrows.length > 0 || data.lacksArrows) &&
            toggle('arrows', 'Arrows'),
        data.tracks.some(track => track.whole.critical.length) &&
            toggle('path', el('span', 'swatch path'), 'Critical path'));
    fill(
        this.heatTools,
        chooser(
            'Order', 'order',
            {rank: 'By rank', likeness: 'By time computing'}));
    return [
      el('div', 'bar-of-tools', button('Zoom in', presser('+'), '+ or W'),
         button('Zoom out', presser('-'), '− or S'),
         button('Show all', presser('0'), '0'), this.range, this.rowTools[0],
         this.heatTools,
         allRanks.length > 4 && textBox('Ranks: 0,4-7', 'ranks', {rows: ''})),
      this.scroller,
      el('div', 'bar-of-tools', this.key, this.note, this.rowTools[1]),
      !page.isServed && losses.length > 0 &&
          el('p', 'warning', el('b', '', 'This timeline is summarised. '),
             `${typeset(losses.join(' '))} To see more, use `,
             el('code', '', 'instr view'), ' or report with ', this.advice),
    ];
  }

  redraw() {
    if (!this.isDue)
      requestAnimationFrame(() => this.life.aborted || this.draw());
    this.isDue = true;
    this.canvas.setAttribute('aria-busy', 'true');
  }

  /** Finds what the state has selected, and shows it in the panes. */
  followSelection() {
    const view = this.view, selection = `${state.call} ${state.arrow}`;
    const isNew = !this.shown.startsWith(`${selection} `);
    // A call that has left the server's answer is known better than the page
    // has it.
    const found = findCall(view, state.call);
    if (isNew || found && (!this.call || found.count <= this.call.count))
      this.call = found;
    const arrow = state.arrow &&
        view.knownArrows().find(each => idOfArrow(each) === state.arrow);
    if (!isNew && state.arrow && !arrow) return;
    const wait = typicalWait(view, currentFinding());
    const details = arrow ? [detailOfArrow(view, arrow)] :
        this.call         ? [detailOfCall(view, this.call, wait)] :
                            [];
    const shown =
        `${selection} ${JSON.stringify(details.map(each => each.stacks))} ${
            this.call?.from} ${this.call?.to}`;
    if (shown === this.shown) return;
    this.shown = shown;
    showDetails(details);
    this.keepsSelectionInSight = true;
  }

  /** Lays out the lanes, and scrolls so that the reader keeps their place. */
  arrange() {
    const view = this.view, scroller = this.scroller;
    view.scroll = scroller.scrollTop;
    // When calls appear or ranks fold, the lane at the top stays there.
    const anchor =
        this.top === state.top ? view.laneAt(layout.header) : undefined;
    const offset = anchor ? view.scroll - anchor.top : 0;
    view.height = scroller.clientHeight;
    view.layOut();
    this.canvas.style.height = `${view.height}px`;
    this.spacer.style.height =
        `${Math.max(view.lanesHeight() + layout.header - view.height, 0)}px`;
    const lane =
        view.laneOf.get(anchor?.tracks[0] || view.data.tracks[state.top]);
    let scroll = lane ? lane.top + Math.min(offset, lane.height - 1) : 0;
    const own = this.call && view.laneOf.get(this.call.track);
    if (this.call && own && this.keepsSelectionInSight) {
      const y = view.yOfLevel(own, this.call.level) + view.scroll;
      scroll = clamp(
          scroll, y + layout.call + 6 - view.height, y - layout.header - 6);
    }
    this.keepsSelectionInSight = false;
    if (Math.abs(scroll - scroller.scrollTop) >= 1) scroller.scrollTop = scroll;
    view.scroll = scroller.scrollTop;
    view.width = scroller.clientWidth;
    this.top = view.isHeatMap() ?
        0 :
        view.laneAt(layout.header)?.tracks[0].number || 0;
    if (this.top !== state.top) update({top: this.top}, 'aside');
  }

  showRange() {
    const {from, to, data} = this.view, span = to - from,
                     precision = span / 200;
    fill(
        this.range,
        `${formatMoment(from, precision, to)} to ${
            formatMoment(to, precision)} (${formatSpan(span)})`);
    const seconds = (/** @type {number} */ time) =>
        (time / 1e9)
            .toFixed(clamp(9 - Math.floor(Math.log10(precision)), 0, 9));
    fill(
        this.advice,
        span < data.to - data.from ?
            `--from ${seconds(from)} --to ${seconds(to)}` :
            '--from and --to (zoom in to get values)');
  }

  showKey() {
    const {heatMap, present, waiting} = this.painter;
    fill(
        this.key, legend(present),
        heatMap && ramp([waiting, 'compute'], [
          `Computing ${formatShare(heatMap.least)} or less`,
          formatShare(heatMap.most)
        ]));
    const bands = heatMap && heatMap.perBand > 1 &&
        `A band shows the most unusual of ${
                      formatCount(heatMap.perBand)} ranks`;
    fill(
        this.note,
        this.loader?.failure ||
            this.view.lacksChosen && 'No rank matches, so all are shown' ||
            this.lacksEvidence &&
                'No call of the finding’s function is recorded' ||
            bands || this.view.hidesArrows && 'Zoom in to see the arrows');
  }

  draw() {
    const view = this.view;
    for (const tools of this.rowTools) tools.hidden = view.isHeatMap();
    this.heatTools.hidden = !view.isHeatMap();
    this.allRows.hidden = !state.ranks && !state.rows;
    this.showRange();
    this.followSelection();
    this.arrange();
    this.isDue = false;
    view.chooseArrows();
    this.loader?.follow();
    this.painter.paint({
      band: this.band,
      call: this.call,
      wait: typicalWait(view, currentFinding()),
      matches: siteMatcher()
    });
    this.showKey();
    this.canvas.setAttribute('aria-busy', String(!!this.loader?.isBusy));
  }
}

export function buildTimeline() {
  sharedView =
      sharedView || new TimelineView(decodeTimeline(page.timeline, texts));
  return new TimelineSection(sharedView).parts();
}
