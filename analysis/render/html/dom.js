// The page's small parts. All text enters the page through `el`, as text nodes,
// so that nothing from the trace is ever parsed as markup.

import {styleValue, titleOf} from './categories.js';
import {clamp, typeset} from './format.js';
import {addressOf, state, update, watch} from './state.js';

/** @typedef {Node|string|null|false} Child */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} classes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, classes = '', ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  return fill(element, ...children);
}

/** @template {HTMLElement} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.textContent = '';
  for (const child of children)
    if (child) element.append(child);
  return element;
}

/** @param {string} text @param {() => void} act @param {string} help */
export function button(text, act, help = '') {
  const element = el('button', '', text);
  element.type = 'button';
  element.title = help;
  element.onclick = act;
  return element;
}

/** @param {string} text @param {import('./state.js').Changes} changes */
export function link(text, changes) {
  const element = el('a', '', text);
  // The rest of the state may have changed by the time that it is copied.
  const refresh = () => element.href = addressOf(changes);
  refresh();
  element.onfocus = element.onpointerenter = refresh;
  element.onclick = event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    update(changes);
  };
  return element;
}

// Each of these controls shows and sets one key of the state.

/**
 * @param {string} prompt
 * @param {'search'|'ranks'} key
 * @param {import('./state.js').Changes} alsoChanges
 */
export function textBox(prompt, key = 'search', alsoChanges = {}) {
  const input = el('input', key);
  input.type = 'search';
  input.placeholder = prompt;
  input.setAttribute('aria-label', prompt);
  input.oninput = () => update({[key]: input.value, ...alsoChanges}, 'gesture');
  watch([key], () => {
    if (input.value !== state[key]) input.value = state[key];
  });
  return input;
}

/**
 * @param {import('./state.js').Key} key
 * @param {() => boolean} isOn
 * @param {(isOn: boolean) => import('./state.js').Changes} changesFor
 * @param {Child[]} label
 */
export function checkBox(key, isOn, changesFor, ...label) {
  const input = el('input');
  input.type = 'checkbox';
  input.onchange = () => update(changesFor(input.checked));
  watch([key], () => input.checked = isOn());
  return el('label', '', input, ...label);
}

/** @param {'arrows'|'path'} key @param {Child[]} label */
export function toggle(key, ...label) {
  return checkBox(key, () => state[key], isOn => ({[key]: isOn}), ...label);
}

/**
 * @param {string} name
 * @param {'calls'|'order'|'grouping'} key
 * @param {Object<string, string>} choices Their texts, by value.
 * @param {import('./state.js').Changes} alsoChanges
 */
export function chooser(name, key, choices, alsoChanges = {}) {
  const values = Object.keys(choices);
  const select = menu(
      name, Object.values(choices),
      at => update({[key]: values[at], ...alsoChanges}));
  watch(
      [key],
      () => select.selectedIndex = Math.max(values.indexOf(state[key]), 0));
  return select;
}

/**
 * @param {string} name
 * @param {string[]} choices
 * @param {(at: number) => void} act
 */
export function menu(name, choices, act) {
  const select =
      el('select', '', ...choices.map(text => el('option', '', text)));
  select.setAttribute('aria-label', name);
  select.onchange = () => act(select.selectedIndex);
  return select;
}

/** @param {string} category */
export function swatch(category) {
  const element = el('span', 'swatch');
  element.style.background = `var(--${category})`;
  return element;
}

/** @param {string[]} categories */
export function legend(categories) {
  return el(
      'span', 'legend',
      ...categories.map(key => el('span', '', swatch(key), titleOf(key))));
}

/**
 * The legend of a scale of colours.
 * @param {string[]} colours At its ends.
 * @param {string[]} labels Likewise.
 */
export function ramp(colours, labels) {
  const bar = el('span', 'ramp');
  bar.style.background =
      `linear-gradient(to right, var(--${colours[0]}), var(--${colours[1]}))`;
  return el(
      'span', 'legend', el('span', '', labels[0]), bar,
      el('span', '', labels[1]));
}

/** @param {number[]} shares @param {string[]} colours */
export function meter(shares, colours) {
  return el('div', 'meter', ...shares.map((share, at) => {
    const part = el('i');
    part.style.width = `${100 * clamp(share, 0, 1)}%`;
    part.style.background = `var(--${colours[at]}, var(--unknown))`;
    return part;
  }));
}

/** @param {string} title @param {Child[]} tools @param {Child[]} content */
export function card(title, tools, ...content) {
  return el(
      'div', 'card',
      el('div', 'bar-of-tools', el('h3', 'grow', title), ...tools), ...content);
}

/**
 * Notes and warnings have commands in backquotes.
 * @param {string} text
 */
function withCode(text) {
  return text.split('`').map(
      (part, at) => at % 2 ? el('code', '', part) : typeset(part));
}

/** @param {string} text */
export function warning(text) {
  return text !== '' && el('p', 'warning', ...withCode(text));
}

/** @param {string[]} notes */
export function notesList(notes) {
  const item = (/** @type {string} */ note) => el('li', '', ...withCode(note));
  return notes.length > 0 && el('ul', 'notes', ...notes.map(item));
}

/** @param {string} title @param {string} value @param {string} more */
export function factCard(title, value, more = '') {
  return el(
      'div', 'card fact', el('span', 'dim', title), el('b', '', value),
      more && el('span', 'dim', more));
}

/**
 * @param {MouseEvent} at
 * @param {Child[]} lines The first is the title; none hides it.
 */
export function showTooltip(at, lines) {
  const tip = byId('tooltip');
  tip.hidden = !lines.length;
  fill(
      tip,
      ...lines.map(
          (line, index) =>
              line && el('div', '', index ? line : el('b', '', line))));
  const gap = 14;
  const below = at.clientY + gap + tip.offsetHeight < innerHeight;
  tip.style.left = '0';
  tip.style.left =
      `${clamp(at.clientX + gap, 0, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top =
      `${below ? at.clientY + gap : at.clientY - gap - tip.offsetHeight}px`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

/**
 * @param {HTMLElement} element
 * @param {(at: MouseEvent) => Child[]} describe
 */
export function addTooltip(element, describe) {
  element.onmousemove = event => showTooltip(event, describe(event));
  element.onmouseleave = hideTooltip;
}

/**
 * Sizes and clears the canvas, for drawing in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function prepareCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${styleValue('sans')}`;
  pen.textBaseline = 'middle';
  return pen;
}
