// The time of each step as a chart, from which a step leads to the timeline.

import {styleValue} from './categories.js';
import {paintGrid} from './charts.js';
import {numberOf, page, rowsOf, shortName, textOf} from './data.js';
import {addTooltip, card, el, link, prepareCanvas} from './dom.js';
import {clamp, counted, formatCount, formatSeconds, roundStep} from './format.js';
import {buildReport} from './report.js';
import {opening, update} from './state.js';
import {watchLook} from './theme.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').ViewReport} ViewReport */

/**
 * The changes that show that many seconds on the timeline, with a margin.
 * @param {number} start
 * @param {number} length
 * @returns {import('./state.js').Changes}
 */
function onTimeline(start, length) {
  return {
    ...opening('timeline'),
    from: Math.max(Math.round(1e9 * (start - length / 10)), 0),
    to: Math.round(1e9 * (start + 1.1 * length)),
    ranks: '',
    rows: '',
    call: '',
    arrow: ''
  };
}

/** @param {Row} outlier */
function showingOutlier(outlier) {
  return onTimeline(numberOf(outlier, 'start_s'), numberOf(outlier, 'time_s'));
}

/** @param {Row} outlier */
function describeOutlier(outlier) {
  return `step ${numberOf(outlier, 'index')} takes ${
      formatSeconds(numberOf(outlier, 'time_s'))}, slow in ${
      shortName(textOf(outlier, 'function'))} on ${page.rankWord} ${
      numberOf(outlier, 'rank')}`;
}

/**
 * A bar for each range of steps: solid up to its median, and faint up to its
 * longest step.
 * @param {Row[]} ranges
 * @param {Row[]} outliers The worst first.
 */
function stepsCard(ranges, outliers) {
  const height = 220, left = 70, top = 10, bottom = 24, canvas = el('canvas');
  const holder = el('div', 'chart steps', canvas);
  // One very slow step must not flatten the others.
  const most = (/** @type {string} */ key) =>
      Math.max(...ranges.map(range => numberOf(range, key)), 1e-9);
  const medians = ranges.map(range => numberOf(range, 'median_s'));
  const usual = medians.sort((a, b) => a - b)[Math.floor(0.9 * ranges.length)];
  const shown = Math.min(most('max_s'), 10 * usual || Infinity);
  const step = roundStep(shown / 5), tallest = step * Math.ceil(shown / step);
  const barWidth = () => (holder.clientWidth - left - 20) / ranges.length;
  const yOf = (/** @type {number} */ time) =>
      top + (1 - Math.min(time / tallest, 1)) * (height - top - bottom);
  watchLook(holder, () => {
    const pen = prepareCanvas(canvas, holder.clientWidth, height),
          width = barWidth(), stride = Math.ceil(70 / width);
    paintGrid(
        pen, {left, width: width * ranges.length, step, highest: tallest}, yOf,
        time => (time === tallest && tallest < most('max_s') ? '≥ ' : '') +
            formatSeconds(time));
    ranges.forEach((range, at) => {
      const x = left + at * width;
      pen.fillStyle = styleValue('dim');
      if (at % stride === 0)
        pen.fillText(
            formatCount(numberOf(range, 'first')), x + width / 2, height - 10);
      pen.fillStyle =
          styleValue(numberOf(range, 'outliers') ? 'slower' : 'accent');
      for (const key of ['max_s', 'median_s']) {
        const y = yOf(numberOf(range, key));
        pen.globalAlpha = key === 'max_s' ? 0.45 : 1;
        pen.fillRect(x, y, width > 4 ? width - 1 : width, yOf(0) - y);
      }
    });
  });
  const under = (/** @type {MouseEvent} */ event) => {
    const range = ranges[clamp(
        Math.floor((event.offsetX - left) / barWidth()), 0, ranges.length - 1)];
    const first = numberOf(range, 'first'), count = numberOf(range, 'count');
    const worst = outliers.find(
        each => numberOf(each, 'index') >= first &&
            numberOf(each, 'index') < first + count);
    return {range, first, count, worst};
  };
  addTooltip(canvas, event => {
    const {range, first, count, worst} = under(event);
    const median = formatSeconds(numberOf(range, 'median_s'));
    return [
      count > 1 ? `${counted(count, 'step')} from ${first}` : `Step ${first}`,
      count > 1 ? `median ${median}` : median, !!worst && describeOutlier(worst)
    ];
  });
  canvas.style.cursor = 'pointer';
  canvas.onclick = event => {
    const {range, worst} = under(event), start = numberOf(range, 'start_s');
    update(
        worst ? showingOutlier(worst) :
                onTimeline(start, numberOf(range, 'end_s') - start));
  };
  const links = outliers.slice(0, 5).map(
      each => el('li', '', link(describeOutlier(each), showingOutlier(each))));
  return card(
      'Time of each step',
      [el('span', 'dim', 'Click a step to see it on the timeline')], holder,
      links.length > 0 && el('ul', 'notes', ...links));
}

/** @param {ViewReport} report */
export function buildIterations(report) {
  // The chart takes the place of the text's bars.
  return buildReport(
      {...report, tables: report.tables.filter(table => table.key)}, {},
      stepsCard(rowsOf(report, 'ranges'), rowsOf(report, 'outliers')));
}
