// Says in words what lies at a point of the timeline, and what is selected.

import {titleOf} from '../categories.js';
import {page, shortName, texts} from '../data.js';
import {el, swatch} from '../dom.js';
import {formatBytes, formatCount, formatMoment, formatPosition, formatShare, formatSpan} from '../format.js';

import {tellingMoment} from './evidence.js';
import {medianOf} from './ranks.js';
import {callAtPoint, middleOf, stackAt} from './selection.js';
import {sharesByColumn, spanAt, states} from './spans.js';
import {layout} from './view.js';

/** @typedef {import('../dom.js').Child} Child */
/** @typedef {import('../stacks.js').Detail} Detail */
/** @typedef {import('./decode.js').Arrow} Arrow */
/** @typedef {import('./decode.js').Track} Track */
/** @typedef {import('./selection.js').Call} Call */
/** @typedef {import('./view.js').Lane} Lane */
/** @typedef {import('./view.js').TimelineView} TimelineView */

/** @param {number} rank */
export function nameOfRank(rank) {
  return `${page.rankWord} ${rank}`;
}

/** @param {Track} track */
function nameOfTrack(track) {
  return `${nameOfRank(track.rank)}, ${track.label}`;
}

/** @param {Lane} lane */
function nameOfLane(lane) {
  return lane.kind === 'track' ? nameOfTrack(lane.tracks[0]) :
                                 nameOfRank(lane.ranks[0].number);
}

/** @param {Arrow} arrow */
function titleOfArrow({tag, bytes}) {
  const what = tag < 0 ? 'Launch' : `Message with tag ${tag}`;
  return tag < 0 && !bytes ? what : `${what}, ${formatBytes(bytes)}`;
}

/** @param {Arrow} arrow */
function timesOfArrow({tail, head, tag}) {
  if (head.time < tail.time)
    return 'The hosts’ clocks disagree by more than it took.';
  const took = formatSpan(head.time - tail.time);
  if (tag < 0) return `${took} until it started.`;
  const wait = head.waited ?
      `The receiver waited ${formatSpan(head.waited)} for it to be sent.` :
      tail.waited ?
      `The sender waited ${formatSpan(tail.waited)} for the receiver.` :
      'Neither end waited for the other.';
  return `${took} until it was received. ${wait}`;
}

/** @param {TimelineView} view @param {Call} call */
function describeCall(view, call) {
  const name = shortName(call.site.name), length = call.to - call.from;
  const isCut = /--from|--to/.test(page.selected) &&
      (call.from <= view.data.from || call.to >= view.data.to);
  return [
    call.count === 1 ? name : `${formatCount(call.count)} calls, merged`,
    ...call.count > 1 ?
        [call.isMixed ? `the longest is of ${name}` : `all of ${name}`] :
                        [],
    (call.count > 1 ? `${formatShare(call.busy)} of ` : '') +
        `${formatSpan(length)}${isCut ? ' within the selection' : ''}, from ${
            formatMoment(call.from, Math.min(view.pixel(), length / 10))}`,
  ];
}

/** @param {TimelineView} view @param {Lane} lane @param {number} x */
function describeStates(view, lane, x) {
  const time = view.timeAt(x);
  const shares =
      sharesByColumn(view.phasesOf(lane.tracks), time, time + view.pixel(), 1);
  const isOnPath = lane.tracks.some(
      track => view.entriesOf(track).critical.some(
          path => spanAt(path, time, 0) >= 0));
  return [
    nameOfLane(lane),
    ...states.map(
        (key, at) => shares[at] > 0.005 &&
            el('span', '', swatch(key),
               `${titleOf(key)} ${formatShare(Math.min(shares[at], 1))}`)),
    el('span', 'dim',
       `at ${formatMoment(time, view.pixel())}${
           isOnPath ? ', on the critical path' : ''}`),
  ];
}

/** @param {TimelineView} view @param {Lane} lane */
function describeLabel(view, lane) {
  const [rank] = lane.ranks;
  return [
    nameOfLane(lane), lane.kind === 'track' && lane.tracks[0].name,
    lane.kind === 'outlier' &&
        `computes for ${formatShare(rank.work)} of the run; the median is ${
            formatShare(medianOf(view.ranks.map(each => each.work)))}`,
    el('span', 'dim', texts[page.hosts[rank.number]])
  ];
}

/**
 * @param {ReturnType<import('./heat.js').HeatMap['cellAt']>} cell
 * @param {number} perBand
 * @returns {Child[]}
 */
export function describeCell({rank, work, mean}, perBand) {
  return [
    nameOfRank(rank.number),
    `computes for ${formatShare(Math.min(work, 1))} of this time; the mean is ${
        formatShare(Math.min(mean, 1))}`,
    el('span', 'dim',
       (perBand > 1 ?
            `Of the ${perBand} in this band, it is furthest from the mean. ` :
            '') +
           'Click for its rows.')
  ];
}

/**
 * @param {TimelineView} view
 * @param {number} x
 * @param {number} y
 * @returns {Child[]}
 */
export function describePoint(view, x, y) {
  const lane = view.laneAt(y);
  if (!lane) return [];
  if (x < layout.labels) return describeLabel(view, lane);
  const arrow = view.arrowAt(x, y);
  if (arrow)
    return [
      titleOfArrow(arrow), `from ${nameOfTrack(arrow.tail.track)}`,
      `to ${nameOfTrack(arrow.head.track)}`, timesOfArrow(arrow)
    ];
  if (view.levelAt(lane, y) < 0) return describeStates(view, lane, x);
  const call = callAtPoint(view, x, y);
  if (!call) return [];
  const {category} = call.site;
  return [
    ...describeCall(view, call),
    el('span', 'dim', swatch(category),
       [titleOf(category), formatPosition(call.site)].filter(Boolean).join(
           ', ')),
  ];
}

/**
 * @param {TimelineView} view
 * @param {Call} call
 * @param {import('./evidence.js').Wait|undefined} wait The current finding's.
 * @returns {Detail}
 */
export function detailOfCall(view, call, wait) {
  const frames = stackAt(view, call.track, middleOf(call))
                     .filter(each => each.level < call.level)
                     .map(each => each.site);
  const stacks = [{title: '', frames: [call.site, ...frames]}];
  if (wait?.cause && wait.waiter === call.track &&
      call.from <= middleOf(wait) && middleOf(wait) <= call.to)
    stacks.push({
      title: `Meanwhile ${nameOfTrack(wait.cause)} is in`,
      frames: stackAt(view, wait.cause, tellingMoment(view, wait, wait.cause))
                  .map(each => each.site)
    });
  return {
    label: nameOfTrack(call.track),
    facts: [describeCall(view, call).join(', ')],
    stacks: stacks.filter(stack => stack.frames.length)
  };
}

/** @param {TimelineView} view @param {Arrow} arrow @returns {Detail} */
export function detailOfArrow(view, arrow) {
  /**
   * @param {string} word
   * @param {import('./decode.js').ArrowEnd} end
   * @param {number} inwards An end lies on its call's edge; this leads into it.
   */
  const side = (word, {track, time, site}, inwards) => {
    const open = stackAt(view, track, time + inwards).map(call => call.site);
    const own = open.findIndex(each => each.name === site.name);
    return {
      title: `${word} ${nameOfTrack(track)}, at ${
          formatMoment(
              time, Math.abs(arrow.head.time - arrow.tail.time) / 10)}`,
      frames: [site, ...own < 0 ? [] : open.slice(own + 1)]
    };
  };
  return {
    label: titleOfArrow(arrow),
    facts: [timesOfArrow(arrow)],
    stacks: [
      side('From', arrow.tail, 0.5),
      side('To', arrow.head, arrow.tag < 0 ? 0.5 : -0.5)
    ]
  };
}
