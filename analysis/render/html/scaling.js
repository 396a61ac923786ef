// The page of `instr scaling`: curves over the runs' sizes, above its tables.

import {styleValue} from './categories.js';
import {paintGrid} from './charts.js';
import {cellOf, numberOf, rowsOf, shortName, tableOf, textOf} from './data.js';
import {addTooltip, card, el, prepareCanvas, swatch} from './dom.js';
import {clamp, formatCell, formatSeconds, formatShare, roundStep} from './format.js';
import {buildReport} from './report.js';
import {watchLook} from './theme.js';

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {(number|null)[]} values One for each size.
 * @property {boolean} [isIdeal]
 */

const colours = ['accent', 'mpi', 'openmp', 'locks', 'io', 'cuda'];

/**
 * @param {string} title
 * @param {string[]} sizes
 * @param {Curve[]} curves
 * @param {(value: number) => string} format
 */
function curvesCard(title, sizes, curves, format) {
  const height = 220, left = 70, top = 10, bottom = 24, canvas = el('canvas');
  const holder = el('div', 'chart', canvas);
  const highest = Math.max(...curves.flatMap(each => each.values.map(Number)));
  const colourOf = (/** @type {number} */ at) =>
      curves[at].isIdeal ? 'dim' : colours[at];
  const spacing = () => (holder.clientWidth - left - 40) / (sizes.length - 1);
  const yOf = (/** @type {number} */ value) =>
      top + (1 - value / (highest || 1)) * (height - top - bottom);
  watchLook(holder, () => {
    const pen = prepareCanvas(canvas, holder.clientWidth, height);
    paintGrid(
        pen, {
          left,
          width: spacing() * (sizes.length - 1),
          step: roundStep(highest / 6 || 1),
          highest
        },
        yOf, format);
    sizes.forEach(
        (size, at) => pen.fillText(size, left + at * spacing(), height - 10));
    pen.lineWidth = 2;
    curves.forEach(({values, isIdeal}, which) => {
      pen.fillStyle = pen.strokeStyle = styleValue(colourOf(which));
      pen.setLineDash(isIdeal ? [5, 4] : []);
      pen.beginPath();
      values.forEach((value, at) => {
        if (value === null) return;
        const x = left + at * spacing();
        pen.lineTo(x, yOf(value));
        if (!isIdeal) pen.fillRect(x - 3, yOf(value) - 3, 6, 6);
      });
      pen.stroke();
    });
  });
  addTooltip(canvas, event => {
    const at = clamp(
        Math.round((event.offsetX - left) / spacing()), 0, sizes.length - 1);
    return [
      sizes[at], ...curves.map(({name, values}) => {
        const value = values[at];
        return value !== null && `${name}: ${format(value)}`;
      })
    ];
  });
  const key = curves.map(
      ({name}, which) => el('span', '', swatch(colourOf(which)), name));
  return card(title, [el('span', 'legend', ...key)], holder);
}

/** @param {import('./data.js').ViewReport} report */
export function buildScaling(report) {
  const runs = rowsOf(report);
  const times = runs.map((_, at) => `time_${at}_s`);
  const sizes = (tableOf(report, 'functions')?.columns || [])
                    .filter(column => times.includes(column.key))
                    .map(column => column.title);
  const ofRuns = (/** @type {string} */ key, name = key) => ({
    name: name.replace('_', ' '),
    values:
        runs.map(run => cellOf(run, key) === null ? null : numberOf(run, key))
  });
  const ideal = {
    name: 'ideal',
    values: runs.map(
        run => numberOf(run, 'threads') / numberOf(runs[0], 'threads')),
    isIdeal: true
  };
  const factors =
      [
        'global', 'load_balance', 'communication', 'serialisation', 'transfer',
        'computation'
      ].map(key => ofRuns(key))
          .filter(curve => curve.values.some(value => value !== null));
  const lost = (/** @type {import('./data.js').Row} */ row) =>
      numberOf(row, 'lost_s');
  const functions = rowsOf(report, 'functions').slice(0, 5);
  const losers = functions.filter(row => lost(row) > lost(functions[0]) / 100)
                     .map(row => ({
                            name: shortName(textOf(row, 'name')),
                            values: times.map(key => numberOf(row, key))
                          }));
  const [warning, facts, , ...tables] =
      buildReport(report, {detailsOf: () => []});
  return [
    warning, facts,
    curvesCard(
        'Speed-up', sizes, [ofRuns('speedup', 'measured'), ideal],
        value => formatCell(value, 'ratio')),
    factors.length > 0 && curvesCard('Efficiency', sizes, factors, formatShare),
    losers.length > 0 &&
        curvesCard(
            'The functions that lose most', sizes, losers, formatSeconds),
    ...tables
  ];
}
