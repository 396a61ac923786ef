// The source pane: the lines around a position, with their sampled times.

import {numberOf, reports, rowsOf, sources, textOf} from './data.js';
import {el, fill} from './dom.js';
import {formatSeconds} from './format.js';

/** @typedef {import('./stacks.js').StackFrame} StackFrame */

/**
 * The sampled seconds by line.
 * @param {string} file
 */
function heatOf(file) {
  /** @type {Map<number, number>} */
  const heat = new Map();
  for (const report of reports.filter(each => each.view === 'source'))
    for (const row of rowsOf(report)) {
      const line = numberOf(row, 'line');
      if (textOf(row, 'file') === file && numberOf(row, 'cpu_s'))
        heat.set(line, (heat.get(line) || 0) + numberOf(row, 'cpu_s'));
    }
  return heat;
}

/** @param {HTMLElement} pane @param {StackFrame} frame */
export function showSource(pane, frame) {
  const lines = sources.get(frame.file) || {};
  if (!(frame.line in lines)) {
    fill(
        pane,
        el('p', '',
           frame.line ?
               'The page does not hold this line. If the file has moved, --search-dir names its folder.' :
               'No source position is known.'));
    return;
  }
  const reach = 400, heat = heatOf(frame.file),
        hottest = Math.max(...heat.values());
  let first = frame.line;
  while (first - 1 in lines && first > frame.line - reach) --first;
  fill(pane);
  for (let line = first; line in lines && line < frame.line + reach; ++line) {
    const spent = heat.get(line) || 0;
    const mark = el('span', 'heat', spent > 0 && formatSeconds(spent));
    if (spent) {
      mark.style.background =
          `rgb(230 159 0 / ${0.12 + 0.5 * spent / hottest})`;
      mark.title = 'Sampled CPU time on this line';
    }
    pane.append(
        el('div', line === frame.line ? 'here' : '', heat.size > 0 && mark,
           el('span', '', String(line)), lines[line]));
  }
  const here = /** @type {HTMLElement} */ (pane.querySelector('.here'));
  pane.scrollTop = here.offsetTop - 2 * here.offsetHeight;
}
