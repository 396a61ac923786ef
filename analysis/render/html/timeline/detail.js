// Fetches the part of a served timeline that is in view, at the screen's
// resolution. Until it has come, the page's own coarse timeline stands in.

import {decodeTexts} from '../data.js';
import {formatList} from '../format.js';
import {ask} from '../server.js';
import {state} from '../state.js';

import {decodeTimeline} from './decode.js';
import {heatColumns} from './heat.js';

/** @typedef {import('./view.js').TimelineView} TimelineView */

/**
 * With a margin, so that a short move needs no answer.
 * @param {TimelineView} view
 */
function requestFor(view) {
  const lanes = view.visibleLanes(), isHeatMap = view.isHeatMap();
  const margin = isHeatMap ? 0 : 0.25, span = view.to - view.from;
  const selected = isHeatMap ? undefined : view.selectedTrack();
  const wanted = new Set([...lanes.flatMap(lane => lane.tracks), selected]);
  const tracks = view.data.tracks.filter(track => wanted.has(track));
  const depth = Math.max(
      ...lanes.map(lane => lane.levels), selected?.whole.calls.length || 0);
  return {
    tracks,
    parameters: {
      from: Math.max(Math.floor(view.from - margin * span), 0),
      to: Math.ceil(view.to + margin * span),
      columns: isHeatMap ? heatColumns(view) :
                           Math.round(view.plotWidth() * (1 + 2 * margin)),
      rows: formatList(tracks.map(track => track.number)),
      depth,
      arrows: Number(state.arrows && !isHeatMap),
    }
  };
}

export class DetailLoader {
  /** @param {TimelineView} view @param {() => void} onArrival */
  constructor(view, onArrival) {
    this.view = view;
    this.onArrival = onArrival;
    this.lastAsked = '';
    this.isBusy = false;
    this.failure = '';
  }

  /**
   * One request is under way at a time; the drawing of its answer asks again.
   */
  async follow() {
    const view = this.view, {tracks, parameters} = requestFor(view);
    const key = JSON.stringify(parameters);
    if (this.isBusy || key === this.lastAsked || !tracks.length) return;
    this.isBusy = true;
    this.lastAsked = key;
    try {
      const {timeline, texts} =
          await (await ask('timeline', parameters)).json();
      const part =
          decodeTimeline(timeline, decodeTexts(texts), view.data.tracks);
      const entries =
          new Map(tracks.map((track, at) => [track, part.tracks[at].whole]));
      view.detail = {...part, entries};
      this.failure = '';
    } catch (error) {
      this.failure =
          `instr view gives no details, so this is coarse (${error}).`;
    }
    this.isBusy = false;
    this.onArrival();
  }
}
