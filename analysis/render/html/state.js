// All that the reader has chosen. It is one object, which the address mirrors:
// so a reload, a link sent to a colleague and the Back button all restore it.

const defaults = {
  section: '',
  /** 'light' or 'dark'; or the system's. */
  theme: '',
  /** The number of the finding whose evidence is shown, from 1. */
  finding: 0,
  search: '',
  /** A table's number in its section, and a row's in that. */
  row: '',
  /** A table's number, a column's, and 1 or -1. */
  sort: '',

  /** The flame that fills the width, and whether runtimes' frames are shown. */
  flame: 0,
  runtimes: false,

  /** Of locks: the grouping, and the classes of utilisation to leave out. */
  grouping: '',
  without: '',

  /** The timeline's range in nanoseconds; the whole run if `to` is 0. */
  from: 0,
  to: 0,
  /** The row at its top. */
  top: 0,
  /** What is selected on it; see timeline/selection.js. */
  call: '',
  arrow: '',
  /** Lists such as 0,4-7: the ranks to show, or all. */
  ranks: '',
  /** The rows to show, of those ranks. */
  rows: '',
  /** The ranks that are folded otherwise than at first. */
  toggled: '',
  /** The rows that show every level of their calls. */
  deep: '',
  /** The heat map's: 'rank' or 'likeness'. */
  order: 'rank',
  /** When calls are drawn: 'auto', 'always' or 'never'. */
  calls: 'auto',
  arrows: true,
  path: true,
};

/**
 * @typedef {typeof defaults} State
 * @typedef {Partial<State>} Changes
 * @typedef {keyof State} Key
 *
 * @typedef {'step'|'gesture'|'aside'} Act What a change does to the history.
 *     A step is an entry in it; so is a whole gesture, such as a turn of the
 *     wheel. An aside only amends the current entry.
 */

export const allKeys = /** @type {Key[]} */ (Object.keys(defaults));

/** @param {string} address @returns {State} */
function parse(address) {
  const [section, query] = address.replace(/^#/, '').split('?');
  const given = new URLSearchParams(query);
  const entries = allKeys.map(key => {
    const text = given.get(key), usual = defaults[key];
    if (text === null) return [key, usual];
    if (typeof usual === 'boolean') return [key, text === 'true'];
    if (typeof usual === 'string') return [key, text];
    return [key, Number.isFinite(Number(text)) ? Number(text) : usual];
  });
  return {...Object.fromEntries(entries), section};
}

/** @type {Readonly<State>} */
export const state = parse(location.hash);

/** @param {Changes} changes */
export function addressOf(changes = {}) {
  const next = {...state, ...changes}, query = new URLSearchParams();
  for (const key of allKeys)
    if (key !== 'section' && next[key] !== defaults[key])
      query.set(key, String(next[key]));
  return `#${next.section}${String(query) ? `?${query}` : ''}`;
}

/**
 * The changes that open a section, and forget what held only in the last one.
 * @param {string} section
 * @returns {Changes}
 */
export function opening(section) {
  return {section, finding: 0, search: '', row: '', sort: ''};
}

/** @type {Set<{keys: Key[], react: () => void}>} */
const watchers = new Set();
let sectionLife = new AbortController();

/**
 * Calls `react` whenever one of the keys has changed.
 * @param {Key[]} keys
 * @param {() => void} react
 */
export function watchAlways(keys, react) {
  const watcher = {keys, react};
  watchers.add(watcher);
  return watcher;
}

/**
 * The same for a part of the section that is being built. It is also called
 * once that section is in the document.
 * @param {Key[]} keys
 * @param {() => void} react
 */
export function watch(keys, react) {
  const watcher = watchAlways(keys, react);
  whileInSection().addEventListener('abort', () => watchers.delete(watcher));
}

/** It aborts when the current section is replaced. */
export function whileInSection() {
  return sectionLife.signal;
}

/** @param {() => void} build Puts the new section into the document. */
export function replaceSection(build) {
  sectionLife.abort();
  sectionLife = new AbortController();
  const lasting = watchers.size;
  build();
  for (const watcher of [...watchers].slice(lasting)) watcher.react();
}

/** @param {Changes} changes */
function apply(changes) {
  const changed =
      allKeys.filter(key => key in changes && changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const watcher of [...watchers])
    if (watchers.has(watcher) &&
        watcher.keys.some(key => changed.includes(key)))
      watcher.react();
}

/** Browsers limit how often the address may change, so it waits for a pause. */
const pauseMilliseconds = 250;
let timer = 0, needsEntry = false;

export function writeAddress() {
  clearTimeout(timer);
  if (addressOf() !== (location.hash || '#'))
    history[needsEntry ? 'pushState' : 'replaceState'](null, '', addressOf());
  needsEntry = false;
}

/** @param {Changes} changes @param {Act} act */
export function update(changes, act = 'step') {
  if (act === 'step') writeAddress();
  apply(changes);
  needsEntry = needsEntry || act !== 'aside';
  clearTimeout(timer);
  if (act === 'step')
    writeAddress();
  else
    timer = setTimeout(writeAddress, pauseMilliseconds);
}

addEventListener('popstate', () => {
  clearTimeout(timer);
  needsEntry = false;
  apply(parse(location.hash));
});
