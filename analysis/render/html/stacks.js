// Finds the call stacks that belong to a row.

import {ancestryOf, findReport, listOf, numberOf, rowsOf, shortName, sources, textOf} from './data.js';
import {baseName, formatSeconds} from './format.js';

/** @typedef {import('./data.js').Row} Row */
/**
 * @typedef {{name: string, file: string, line: number}} StackFrame
 * @typedef {{title?: string, frames: StackFrame[]}} Stack Innermost first.
 * @typedef {object} Detail What the panes show at one time.
 * @property {string} label
 * @property {Stack[]} stacks Such as a lock's waiter and its holder.
 * @property {string[]} [facts] Sentences to put above them.
 */

/** @param {Row} row @returns {StackFrame} */
export function frameOf(row) {
  const line = numberOf(row, 'line');
  return {
    name: textOf(row, 'name') || textOf(row, 'site') || textOf(row, 'function'),
    file: line ? textOf(row, 'file') : '',
    line
  };
}

/** @param {string} name @returns {StackFrame} */
function frameNamed(name) {
  const row = rowsOf(findReport('hotspots'))
                  .find(each => textOf(each, 'name') === name);
  return row ? frameOf(row) : {name, file: '', line: 0};
}

/**
 * @param {string} text Such as `solve at heat.c:31`.
 * @returns {StackFrame}
 */
export function parseFrame(text) {
  const parts = /^(.*) at (.*):(\d+)$/.exec(shortName(text)) ||
      /^(.*) at (.*):(\d+)$/.exec(text);
  if (!parts) return frameNamed(text);
  const line = Number(parts[3]);
  const found = [...sources].find(
      ([file, lines]) => baseName(file) === parts[2] && line in lines);
  return {name: parts[1], file: found ? found[0] : parts[2], line};
}

/** @param {string} label @param {StackFrame[]} frames @returns {Detail} */
export function oneStack(label, frames) {
  return {label, stacks: [{frames}]};
}

/**
 * The heaviest paths of the call tree that end in it.
 * @param {StackFrame} frame
 */
function stacksEndingIn(frame) {
  const mostStacks = 30;
  const named = rowsOf(findReport('calltree', 'top-down'))
                    .filter(row => textOf(row, 'name') === frame.name);
  const exact = named.filter(row => numberOf(row, 'line') === frame.line);
  const rows = exact.length ? exact : named;
  if (!rows.length) return frame.line ? [oneStack('', [frame])] : [];
  rows.sort((a, b) => numberOf(b, 'time_s') - numberOf(a, 'time_s'));
  const labelOf = (/** @type {Row} */ row) =>
      formatSeconds(numberOf(row, 'time_s')) +
      (row.parent ? `, from ${shortName(frameOf(row.parent).name)}` : '');
  return rows.slice(0, mostStacks).map(row => {
    const [own, ...callers] = ancestryOf(row).map(frameOf);
    return oneStack(labelOf(row), [frame.line ? frame : own, ...callers]);
  });
}

/**
 * For a row of any view. That of a wait has its cause too.
 * @param {Row} row
 * @param {{file?: string, line?: number}} position In place of its own.
 * @returns {Detail[]}
 */
export function detailsOfRow(row, position = {}) {
  const own = {...frameOf(row), ...position};
  const frames = listOf(row, 'path').reverse().map(frameNamed);
  if (!frames.length) return stacksEndingIn(own);
  if (own.line) frames[0] = {...own, name: frames[0].name};
  const cause =
      textOf(row, 'root_function') || textOf(row, 'caused_by_function');
  const [ofCause] = cause ? stacksEndingIn(frameNamed(cause)) : [];
  if (!ofCause) return [oneStack('', frames)];
  return [{
    label: '',
    stacks: [
      {title: 'Waiter', frames},
      {title: 'Cause, by its heaviest path', frames: ofCause.stacks[0].frames}
    ]
  }];
}
