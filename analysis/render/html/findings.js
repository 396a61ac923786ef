// The summary's findings, and the evidence that each one leads to.

import {cellOf, findReport, listOf, numberOf, rowsOf, textOf} from './data.js';
import {el, link} from './dom.js';
import {formatPosition, typeset} from './format.js';
import {opening, state} from './state.js';
import {TableView, tableViews} from './table.js';

/** @typedef {import('./data.js').Row} Row */
/**
 * @typedef {object} Finding
 * @property {number} number From 1.
 * @property {string} kind
 * @property {string} text
 * @property {string} gain A sentence.
 * @property {string} file
 * @property {number} line
 * @property {string} view The one that its command names.
 * @property {import('./data.js').ViewReport|undefined} evidence If it is about
 *     waits: their rows, and the facts of a typical one.
 * @typedef {{id: string, title: string}} Destination A section.
 */

/** @type {Finding[]} */
export const findings =
    rowsOf(findReport('summary'), 'findings')
        .map((row, at) => ({
               number: at + 1,
               kind: textOf(row, 'kind'),
               text: `${typeset(textOf(row, 'text'))}.`,
               gain: typeset(textOf(row, 'gain')),
               file: textOf(row, 'file'),
               line: numberOf(row, 'line'),
               view: textOf(row, 'command').split(' ')[2],
               evidence: findReport('evidence', String(at + 1)),
             }));

/** @returns {Finding|undefined} */
export function currentFinding() {
  return findings[state.finding - 1];
}

/** @param {Finding} finding @param {Destination[]} sections */
function evidenceLinks(finding, sections) {
  const wanted = [
    finding.view, finding.evidence && 'waitstates',
    (finding.evidence || finding.line) && 'timeline'
  ];
  // The timeline goes to the finding if it has no range of its own.
  const unzoomed = {from: 0, to: 0, call: '', arrow: ''};
  return [...new Set(wanted)]
      .flatMap(id => sections.filter(section => section.id === id))
      .filter(section => !state.finding || section.id !== state.section)
      .map(({id, title}) => link(title, {
             ...opening(id),
             ...id === 'timeline' ? unzoomed : {grouping: '', without: ''},
             finding: finding.number
           }));
}

/** @param {Finding} finding @param {Destination[]} sections */
export function findingItem(finding, sections) {
  return el(
      'li', '', el('p', '', finding.text),
      el('div', 'bar-of-tools', el('span', 'dim', `${finding.gain}. Evidence:`),
         ...evidenceLinks(finding, sections)));
}

/**
 * What heads a section that a finding has led to.
 * @param {Finding} finding
 * @param {Destination[]} sections
 */
export function findingCard(finding, sections) {
  return el(
      'div', 'card finding',
      el('p', '', el('b', '', `Finding ${finding.number}: `), finding.text, ' ',
         el('span', 'legend', ...evidenceLinks(finding, sections),
            link('Dismiss', {finding: 0, row: '', sort: ''}))));
}

/**
 * The finding's own rows of the wait states, which may lie far down among all.
 * @param {Finding} finding
 */
export function waitsCard({evidence}) {
  return !!evidence && new TableView(evidence.tables[0], {limit: 6}).element;
}

/**
 * Whether that is the first function that the finding names, or its construct.
 * Its text may have shortened the scopes and the arguments.
 * @param {Finding} finding
 * @param {string} name
 */
export function isSubject(finding, name) {
  if (name.startsWith('!$omp')) return finding.text.includes(`${name} `);
  const bare = (/** @type {string} */ text) =>
      /(\w+)(?:<[^(]*>)?\(/.exec(text)?.[1];
  return !!bare(finding.text) && bare(finding.text) === bare(`${name}(`);
}

/**
 * By the kind of finding, the operations on files that it is about.
 * @type {Object<string, string[]>}
 */
const fileOperations = {
  small_io: ['read', 'write'],
  file_metadata: ['open', 'meta'],
  file_sync: ['sync']
};

/**
 * How surely a row of any view is what the finding is about; 0 if it is not.
 * @param {Finding} finding
 * @param {Row} row
 */
function relevance(finding, row) {
  const waits = rowsOf(finding.evidence);
  if (cellOf(row, 'path') !== null)
    return waits.some(wait => String(wait.cells) === String(row.cells)) ? 9 : 0;
  if (fileOperations[finding.kind]?.includes(textOf(row, 'operation')) ===
      false)
    return 0;
  const position = formatPosition(finding), site = textOf(row, 'site');
  if (finding.line &&
      (site === position ||
       numberOf(row, 'line') === finding.line &&
           textOf(row, 'file') === finding.file))
    return 4;
  // The innermost construct or call that the longest wait lies in.
  const path = waits.length ? listOf(waits[0], 'path') : [];
  const depth = path.lastIndexOf(textOf(row, 'name') || site);
  if (depth >= 0) return 3 + depth / path.length;
  const name = textOf(row, 'function');
  if (name && waits.length && name === textOf(waits[0], 'function')) return 2;
  return isSubject(finding, name || textOf(row, 'name')) ? 1 : 0;
}

/**
 * Marks the finding's rows in the section's tables, and selects the first
 * unless the reader has selected one.
 * @param {Finding} finding
 */
export function markEvidence(finding) {
  const scored = tableViews.flatMap(
      view => view.table.rows.map(
          row => ({view, row, score: relevance(finding, row)})));
  const best = scored.reduce((most, {score}) => Math.max(most, score), 0);
  const marked = scored.filter(({score}) => score > 0 && score === best);
  // A row that stands for a whole function opens at the finding's line.
  const position = best === 1 && !finding.evidence && finding.line ?
      {file: finding.file, line: finding.line} :
      {};
  for (const {view, row} of marked) view.marked.set(row, position);
  for (const view of tableViews) view.render();
  if (marked.length && !state.row)
    marked[0].view.select(marked[0].row, 'aside');
}
