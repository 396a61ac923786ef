// The communication matrix, the concurrency histogram, and memory over time.

import {styleValue, utilisations} from './categories.js';
import {numberOf, page, textOf} from './data.js';
import {addTooltip, card, el, legend, prepareCanvas, ramp} from './dom.js';
import {clamp, counted, formatBytes, formatMoment, formatSeconds, formatShare, roundStep} from './format.js';
import {watchLook} from './theme.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').ViewReport} ViewReport */

/**
 * @typedef {object} Matrix Senders are rows.
 * @property {string[]} labels
 * @property {number[]} values From 0 to 1.
 * @property {(at: number) => string} describe
 * @property {string} most
 */

/**
 * From the pairs if the page has them all, or else the view's coarser one.
 * @param {ViewReport} report
 * @returns {Matrix}
 */
function matrixOf(report) {
  const {labels, values} = report.matrix, pairs = report.tables[0].rows;
  if (report.notes.some(note => note.startsWith('These are the top')))
    return {
      labels,
      values,
      most: 'most',
      describe: at => `${formatShare(values[at])} of the busiest cell's bytes`
    };
  const mostCells = 128;
  const ranks = Number(labels[labels.length - 1].split('-').pop()) + 1;
  const each = Math.ceil(ranks / mostCells), size = Math.ceil(ranks / each);
  const bytes = new Array(size * size).fill(0), counts = bytes.slice();
  for (const row of pairs) {
    const at = Math.floor(numberOf(row, 'from') / each) * size +
        Math.floor(numberOf(row, 'to') / each);
    bytes[at] += numberOf(row, 'bytes');
    counts[at] += numberOf(row, 'count');
  }
  const most = Math.max(...bytes, 1);
  const label = (/** @type {number} */ first) => each === 1 ?
      String(first) :
      `${first}-${Math.min(first + each, ranks) - 1}`;
  return {
    labels: Array.from({length: size}, (_, at) => label(at * each)),
    // Empty messages must show too.
    values: bytes.map((sent, at) => counts[at] ? Math.max(sent, 1) / most : 0),
    describe: at =>
        `${counted(counts[at], 'message')}, ${formatBytes(bytes[at])}`,
    most: formatBytes(most),
  };
}

/** @param {ViewReport} report */
export function matrixCard(report) {
  const matrix = matrixOf(report), size = matrix.labels.length,
        canvas = el('canvas');
  const cell = clamp(Math.floor(400 / size), 3, 56), margin = 48,
        faintest = 0.18;
  const paint = () => {
    const pen =
        prepareCanvas(canvas, margin + size * cell + 14, margin + size * cell);
    const gap = cell > 8 ? 1 : 0, accent = styleValue('accent'),
          wash = styleValue('wash');
    matrix.values.forEach((value, at) => {
      pen.fillStyle = value ? accent : wash;
      pen.globalAlpha = value ? faintest + (1 - faintest) * value : 1;
      pen.fillRect(
          margin + at % size * cell, margin + Math.floor(at / size) * cell,
          cell - gap, cell - gap);
    });
    pen.globalAlpha = 1;
    pen.fillStyle = styleValue('dim');
    pen.textAlign = 'center';
    const stride =
        2 ** Math.max(Math.ceil(Math.log2((size > 16 ? 30 : 16) / cell)), 0);
    for (let at = 0; at < size; at += stride) {
      const text = matrix.labels[at].split('-')[0],
            middle = margin + (at + 0.5) * cell;
      pen.fillText(text, middle, margin - 10);
      pen.fillText(text, margin - 16, middle);
    }
    pen.fillText('receiver', margin + size * cell / 2, 16);
    pen.rotate(-Math.PI / 2);
    pen.fillText('sender', -margin - size * cell / 2, 8);
  };
  watchLook(canvas, paint);
  addTooltip(canvas, event => {
    const to = Math.floor((event.offsetX - margin) / cell),
          from = Math.floor((event.offsetY - margin) / cell);
    return to in matrix.labels && from in matrix.labels ?
        [
          `rank ${matrix.labels[from]} to rank ${matrix.labels[to]}`,
          matrix.describe(from * size + to)
        ] :
        [];
  });
  return card(
      'Bytes sent between ranks', [],
      el('div', 'matrix', canvas,
         ramp(['chosen', 'accent'], ['few', matrix.most])));
}

/** @param {Row[]} rows */
export function histogramCard(rows) {
  const tallest = Math.max(...rows.map(row => numberOf(row, 'share')));
  const bars = rows.map(row => {
    const bar = el('i'), share = numberOf(row, 'share'),
          use = textOf(row, 'utilisation');
    bar.style.height = `${Math.max(175 * share / tallest, 1)}px`;
    bar.style.background = `var(--${use})`;
    const column =
        el('div', '', el('span', 'dim', formatShare(share)), bar,
           el('b', '', String(numberOf(row, 'threads'))));
    addTooltip(
        column,
        () =>
            [`${numberOf(row, 'threads')} running on ${
                 numberOf(row, 'cpus')} CPUs: ${use}`,
             formatSeconds(numberOf(row, 'time_s'))]);
    return column;
  });
  return card(
      'Share of the time, by the number of threads running',
      [legend(utilisations)], el('div', 'histogram', ...bars));
}

/**
 * Draws a line across a chart at each multiple of a step, with its value.
 * @param {CanvasRenderingContext2D} pen
 * @param {{left: number, width: number, step: number, highest: number}} grid
 * @param {(value: number) => number} yOf
 * @param {(value: number) => string} format
 */
export function paintGrid(pen, {left, width, step, highest}, yOf, format) {
  pen.textAlign = 'right';
  for (let at = 0; at <= highest / step + 1e-9; ++at) {
    pen.fillStyle = styleValue('line');
    pen.fillRect(left, yOf(at * step), width, 1);
    pen.fillStyle = styleValue('dim');
    pen.fillText(format(at * step), left - 6, yOf(at * step));
  }
  pen.textAlign = 'center';
}

/**
 * A line for each process. That with the highest peak stands out.
 * @param {Row[]} rows With a rank, a time and a size; each rank's in order.
 */
export function residentCard(rows) {
  const height = 200, left = 70, top = 10, bottom = 24, canvas = el('canvas');
  const points = rows.map(row => ({
                            rank: numberOf(row, 'rank'),
                            time: numberOf(row, 'time_s'),
                            bytes: numberOf(row, 'rss_bytes')
                          }));
  const peak = points.reduce((a, b) => b.bytes > a.bytes ? b : a);
  const end = points.reduce((a, b) => Math.max(a, b.time), 1e-9);
  const bytesStep = 2 ** Math.ceil(Math.log2(peak.bytes / 5 + 1)),
        timeStep = roundStep(end / 8);
  const highest = bytesStep * Math.ceil(peak.bytes / bytesStep) || 1;
  const holder = el('div', 'chart', canvas);
  const xOf = (/** @type {number} */ time) =>
      left + time / end * (holder.clientWidth - left - 30);
  const yOf = (/** @type {number} */ bytes) =>
      top + (1 - bytes / highest) * (height - top - bottom);
  watchLook(holder, () => {
    const pen = prepareCanvas(canvas, holder.clientWidth, height);
    paintGrid(
        pen, {left, width: xOf(end) - left, step: bytesStep, highest}, yOf,
        formatBytes);
    for (let time = 0; time <= end; time += timeStep)
      pen.fillText(
          formatMoment(1e9 * time, 1e9 * timeStep, 1e9 * end), xOf(time),
          height - 10);
    for (const isHighest of [false, true]) {
      pen.strokeStyle = styleValue(isHighest ? 'accent' : 'sleep');
      pen.lineWidth = isHighest ? 2 : 1;
      pen.beginPath();
      points.forEach(({rank, time, bytes}, at) => {
        if ((rank === peak.rank) !== isHighest) return;
        if (rank !== points[at - 1]?.rank) pen.moveTo(xOf(time), yOf(bytes));
        pen.lineTo(xOf(time), yOf(bytes));
      });
      pen.stroke();
    }
  });
  addTooltip(canvas, event => {
    const distance = (/** @type {typeof peak} */ {time, bytes}) =>
        Math.hypot(xOf(time) - event.offsetX, yOf(bytes) - event.offsetY);
    const near = points.reduce((a, b) => distance(b) < distance(a) ? b : a);
    return [
      `${page.rankWord} ${near.rank}`,
      `${formatBytes(near.bytes)} at ${formatSeconds(near.time)}`
    ];
  });
  return card(
      'Resident memory of each process',
      [el('span', 'dim',
          `${page.rankWord} ${peak.rank} has the most, ${
              formatBytes(peak.bytes)}`)],
      holder);
}
