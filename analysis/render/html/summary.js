// The summary: the run's figures, the findings with links to their evidence,
// and where the time went.

import {endingCard} from './crash.js';
import {findReport, numberOf, page, rowsOf, tableOf, textOf} from './data.js';
import {card, el, factCard, link, meter, notesList, warning} from './dom.js';
import {findingItem, findings} from './findings.js';
import {formatCell, formatShare} from './format.js';
import {baseOfHotspots} from './report.js';
import {opening} from './state.js';
import {TableView} from './table.js';

/** @typedef {import('./data.js').Row} Row */

/** With the digits that the efficiency's own section has. */
function efficiencyCard() {
  const [parallel, balance, communication] =
      rowsOf(findReport('efficiency'))
          .map(row => formatShare(numberOf(row, 'value')));
  return !!communication &&
      factCard(
          'Efficiency', parallel,
          `load balance ${balance}, communication ${communication}`);
}

/**
 * The first number of a sentence is its headline.
 * @param {import('./data.js').Fact} fact
 */
function summaryFact(fact) {
  const text = formatCell(fact.value, fact.as.unit);
  const parts = /^(.*?)(?:: | (?=with |in |and ))(.*)$/.exec(text);
  return fact.as.title === 'Efficiency' && efficiencyCard() ||
      factCard(fact.as.title, parts ? parts[1] : text, parts ? parts[2] : '');
}

/** @param {import('./data.js').Table} table */
function categoriesCard(table) {
  const colourOf = (/** @type {Row} */ row) => textOf(row, 'category');
  const split = meter(
      table.rows.map(row => numberOf(row, 'share')), table.rows.map(colourOf));
  split.classList.add('split');
  const {element} = new TableView(table, {colourOf});
  element.children[0].after(split);
  return element;
}

/**
 * @param {import('./data.js').ViewReport} report
 * @param {import('./findings.js').Destination[]} sections
 * @returns {import('./dom.js').Child[]}
 */
export function buildSummary(report, sections) {
  const categories = tableOf(report, 'rows'),
        hotspots = tableOf(report, 'hotspots'), notes = notesList(page.notes);
  if (notes) notes.id = 'notes';
  const facts = report.facts.filter(({as}) => as.title && as.key !== 'command');
  // The texts that JSON has too say how the run was built and started.
  const setup =
      facts.filter(({as, value}) => as.key && typeof value === 'string');
  return [
    endingCard(),
    warning(report.warning),
    el('div', 'facts',
       ...facts.filter(fact => !setup.includes(fact)).map(summaryFact)),
    findings.length > 0 &&
        card(
            tableOf(report, 'findings')?.title || '', [],
            el('ol', 'findings',
               ...findings.map(finding => findingItem(finding, sections)))),
    !!categories?.rows.length && categoriesCard(categories),
    !!hotspots?.rows.length &&
        new TableView(hotspots, {
          tools: [link('All hotspots', opening('hotspots'))],
          base: baseOfHotspots(hotspots.rows)
        }).element,
    setup.length > 0 &&
        card(
            'Setup', [],
            el('dl', 'setup',
               ...setup.flatMap(
                   ({as, value}) =>
                       [el('dt', '', as.title), el('dd', '', String(value))]))),
    notes,
  ];
}
