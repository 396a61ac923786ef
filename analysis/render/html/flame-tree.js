// Makes a flame graph's tree from a table of call paths, and folds away the
// frames of runtimes.

import {sum} from './format.js';

/** @typedef {import('./data.js').Row} Row */
/**
 * @typedef {object} Flame
 * @property {string} name
 * @property {Row[]} rows The paths that it stands for.
 * @property {Row[]} folded The runtimes' paths below those that it stands for
 *     too.
 * @property {number} width With its children's.
 * @property {Flame|null} parent
 * @property {Flame[]} children The widest first.
 *
 * @typedef {object} PathReader
 * @property {(row: Row) => string} nameOf
 * @property {(row: Row) => number} ownWidthOf Without its children's.
 * @property {(row: Row) => boolean} isRuntime
 */

/**
 * A runtime's frames between two of the user's are taken out, so that a
 * callback hangs from the function that led to it. The runtime's own time stays
 * as one flame, named after the function by which it was entered.
 * @param {Row[]} rows
 * @param {PathReader} reader
 * @returns {Flame[]} All flames, each before its children. The first is a root
 *     that stands for no row.
 */
export function flameTree(rows, reader) {
  /** @param {string} name @param {Flame|null} parent @returns {Flame} */
  const newFlame = (name, parent) =>
      ({name, rows: [], folded: [], width: 0, parent, children: []});
  const root = newFlame('all', null);
  /** @type {Map<Row|null, Flame>} */
  const flameOf = new Map([[null, root]]);
  /** @type {Map<Flame, Map<string, Flame>>} */
  const childrenByName = new Map();
  for (const row of rows) {
    const above = /** @type {Flame} */ (flameOf.get(row.parent));
    const isInRuntime = !!row.parent && reader.isRuntime(row.parent);
    if (isInRuntime && reader.isRuntime(row)) {
      above.folded.push(row);
      flameOf.set(row, above);
      continue;
    }
    const parent = isInRuntime && above.parent || above,
          name = reader.nameOf(row);
    const siblings = childrenByName.get(parent) || new Map();
    childrenByName.set(parent, siblings);
    if (!siblings.has(name)) {
      siblings.set(name, newFlame(name, parent));
      parent.children.push(siblings.get(name));
    }
    siblings.get(name).rows.push(row);
    flameOf.set(row, siblings.get(name));
  }
  const flames = [...new Set(flameOf.values())];
  for (const flame of [...flames].reverse()) {
    flame.children.sort((a, b) => b.width - a.width);
    flame.width = sum([...flame.rows, ...flame.folded].map(reader.ownWidthOf)) +
        sum(flame.children.map(child => child.width));
  }
  return flames;
}

/**
 * The sum of a value over a flame's own rows, or over those below it too.
 * @param {Flame} flame
 * @param {(row: Row) => number} valueOf
 * @param {boolean} withCallees
 * @returns {number}
 */
export function sumOver(flame, valueOf, withCallees) {
  return sum([...flame.rows, ...flame.folded].map(valueOf)) +
      (withCallees ?
           sum(flame.children.map(child => sumOver(child, valueOf, true))) :
           0);
}
