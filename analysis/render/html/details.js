// The call stack pane and the source pane, for whatever is selected.

import {shortName, sources} from './data.js';
import {button, byId, el, fill, menu} from './dom.js';
import {formatPosition} from './format.js';
import {showSource} from './source.js';
import {update} from './state.js';

/** @typedef {import('./stacks.js').Detail} Detail */
/** @typedef {import('./stacks.js').StackFrame} StackFrame */

export function clearSelection() {
  if (!byId('details').hidden) update({row: '', call: '', arrow: ''});
}

/**
 * Lists the frames, and chooses the first whose source is at hand.
 * @param {HTMLElement} list
 * @param {Detail} detail
 * @param {(frame: StackFrame) => void} onChoice
 */
function listFrames(list, detail, onChoice) {
  /** @type {Map<HTMLElement, StackFrame>} */
  const items = new Map();
  const choose = (/** @type {HTMLElement} */ chosen) => {
    for (const [item, frame] of items) {
      item.setAttribute('aria-current', String(item === chosen));
      if (item === chosen) onChoice(frame);
    }
  };
  fill(list, ...(detail.facts || []).map(fact => el('p', 'about', fact)));
  for (const {title, frames} of detail.stacks) {
    if (title) list.append(el('h4', '', title));
    for (const frame of frames) {
      const item = button('', () => choose(item), frame.name);
      items.set(item, frame);
      list.append(fill(
          item, el('span', 'grow', shortName(frame.name)),
          el('span', 'dim', formatPosition(frame))));
    }
  }
  const all = [...items];
  const first =
      all.find(([, frame]) => frame.line && sources.has(frame.file)) || all[0];
  if (first) choose(first[0]);
}

/** @param {Detail[]} choices None hides the panes. */
export function showDetails(choices) {
  const details = byId('details');
  details.hidden = !choices.length;
  if (details.hidden) return;
  const list = el('div'), source = el('div'),
        path = el('span', 'dim grow path-name');
  list.id = 'stack';
  list.setAttribute('aria-live', 'polite');
  source.id = 'source';
  const show = (/** @type {number} */ which) =>
      listFrames(list, choices[which], frame => {
        path.title = path.textContent = frame.file;
        showSource(source, frame);
      });
  const labels = choices.map(each => each.label);
  const label = el('span', 'dim path-name', labels[0]);
  label.title = labels[0];
  fill(
      details,
      el('div', 'bar-of-tools', el('h3', '', 'Call stack'),
         choices.length > 1 ? menu('Call stack', labels, show) : label),
      el('div', 'bar-of-tools', el('h3', '', 'Source'), path,
         button('Close', clearSelection, 'Esc')),
      list, source);
  show(0);
}
