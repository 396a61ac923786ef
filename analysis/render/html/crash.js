// How a run ended that was cut short: its crash, and each thread's last stack.

import {findReport, numberOf, page, rowsOf, sources} from './data.js';
import {el, link, notesList, warning} from './dom.js';
import {buildReport} from './report.js';
import {frameOf, oneStack} from './stacks.js';
import {opening} from './state.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./data.js').ViewReport} ViewReport */

/** What heads the summary of such a run. */
export function endingCard() {
  const report = findReport('stacks'), [crash] = rowsOf(report, 'crashes');
  const note = page.notes.find(text => text.includes('cut short'));
  if (!report || !crash) return warning(note || '');
  const {file, line} = frameOf(crash), text = sources.get(file)?.[line];
  // The first table that is shown has the crash's stack, which ends at the
  // fault.
  const rows = report.tables.find(table => table.inText)?.rows || [];
  const moment = `${numberOf(crash, 'rank')}_${numberOf(crash, 'thread')}`;
  return el(
      'div', 'card crash', el('h3', '', 'The run crashed'),
      el('p', '', report.warning),
      !!text && el('pre', '', `${line}  ${text.trim()}`),
      el('span', 'legend',
         link(
             'Its call stack',
             {...opening('stacks'), row: `0_${rows.length - 1}`}),
         page.timeline.rows.length > 0 && link('Timeline', {
           ...opening('timeline'),
           from: 0,
           to: 0,
           arrow: '',
           call: `${moment}_last`
         })));
}

/** @param {ViewReport} report */
export function buildStacks(report) {
  const detailsOf = (/** @type {Row} */ row) => {
    const table = report.tables.find(each => each.rows.includes(row));
    if (!table || table.key) return [];
    const callers = table.rows.slice(0, table.rows.indexOf(row) + 1);
    return [oneStack(table.title, callers.reverse().map(frameOf))];
  };
  return [
    ...buildReport(report, {detailsOf, limit: 100}), notesList([
      'A crash has the line that each function had reached. The other stacks have the lines where their functions begin, and those of their API calls.'
    ])
  ];
}
