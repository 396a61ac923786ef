// Flame graphs: callers above their callees, each as wide as its time.

import {tintFor} from './categories.js';
import {ancestryOf, categoryOf, numberOf, rowsOf, runtimeFunctions, shortName, textOf} from './data.js';
import {showDetails} from './details.js';
import {addTooltip, button, card, checkBox, el, fill, hideTooltip, legend, notesList} from './dom.js';
import {flameTree, sumOver} from './flame-tree.js';
import {counted, formatPosition, formatSeconds, formatShare, matcherOf, sum} from './format.js';
import {baseOfTree, wholeOf} from './report.js';
import {frameOf, oneStack} from './stacks.js';
import {state, update, watch} from './state.js';
import {watchLook} from './theme.js';

/** @typedef {import('./data.js').Row} Row */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./flame-tree.js').Flame} Flame */
/**
 * @typedef {object} FlameOptions
 * @property {string} title
 * @property {string} base Says what the widths mean.
 * @property {number} [whole] The root's width, if that is more than the sum.
 * @property {string[]} categories For the legend.
 * @property {import('./flame-tree.js').PathReader} reader
 * @property {(flame: Flame) => import('./categories.js').Paint} paintOf
 * @property {(flame: Flame) => Child[]} describe
 * @property {(flame: Flame) => import('./stacks.js').Detail[]} [detailsOf]
 */

const rowHeight = 22, narrowest = 0.0008;

export class FlameGraph {
  /** @param {Row[]} rows @param {FlameOptions} options */
  constructor(rows, options) {
    this.options = options;
    /** @type {Flame[]} */
    this.flames = [];
    this.area = el('div', 'flames');
    this.status = el('span', 'dim');
    const {reader} = options;
    watch(['runtimes'], () => {
      this.flames = flameTree(
          rows, state.runtimes ? {...reader, isRuntime: () => false} : reader);
      this.flames[0].width = Math.max(this.flames[0].width, options.whole || 0);
    });
    watch(['runtimes', 'flame', 'search', 'row'], () => this.render());
    watchLook(this.area, () => this.render());
    if (options.detailsOf) watch(['flame', 'row'], () => this.showSelected());
    const runtimes = checkBox(
        'runtimes', () => state.runtimes,
        isOn => ({runtimes: isOn, flame: 0, row: ''}), 'Runtimes’ frames');
    this.element = card(
        options.title,
        [
          this.status, legend(options.categories),
          rows.some(reader.isRuntime) && runtimes,
          button('Show all', () => update({flame: 0, row: ''}))
        ],
        el('p', 'base', options.base), this.area);
  }

  zoomed() {
    return this.flames[state.flame] || this.flames[0];
  }

  showSelected() {
    const flame = this.zoomed(), isSelected = state.row && flame.parent;
    showDetails(isSelected && this.options.detailsOf?.(flame) || []);
    if (isSelected)
      this.area.querySelector('[aria-current=true]')?.scrollIntoView({
        block: 'nearest'
      });
  }

  /**
   * @param {Flame} flame
   * @param {number} left
   * @param {number} width Both as shares of the graph.
   * @param {boolean} isFaded
   */
  renderFlame(flame, left, width, isFaded) {
    const name = shortName(flame.name);
    const choose = () => update({
      flame: this.flames.indexOf(flame),
      row: flame.parent && this.options.detailsOf ? 'flame' : ''
    });
    // A construct's kind and line tell it from its neighbours.
    const label = width > 0.25 ?
        name :
        name.replace(/^!\$omp (?:implicit )?(.*) @.*:/, '$1:');
    const element = button(width > 0.03 ? label : '', choose);
    element.setAttribute('aria-label', flame.name);
    element.setAttribute(
        'aria-current', String(!!flame.parent && flame === this.zoomed()));
    Object.assign(element.style, {
      left: `${100 * left}%`,
      width: `${100 * width}%`,
      top: `${(ancestryOf(flame).length - 1) * rowHeight}px`,
    });
    if (isFaded || !flame.parent) {
      element.className = 'faded';
    } else {
      const paint = this.options.paintOf(flame);
      Object.assign(element.style, {background: paint.fill, color: paint.ink});
    }
    addTooltip(element, () => [name, ...this.options.describe(flame)]);
    return element;
  }

  render() {
    const zoomed = this.zoomed(), isFound = matcherOf(state.search);
    const matches = (/** @type {Flame} */ flame) =>
        !!flame.parent && isFound(`${flame.name} ${shortName(flame.name)}`);
    const hadFocus = this.area.contains(document.activeElement);
    const callers = ancestryOf(zoomed).reverse();
    const parts =
        callers.map(flame => this.renderFlame(flame, 0, 1, !matches(flame)));
    let levels = callers.length;
    /** @param {Flame} parent @param {number} left @param {number} level */
    const addChildren = (parent, left, level) => {
      for (const flame of parent.children) {
        const width = flame.width / zoomed.width;
        if (!(width >= narrowest)) break;
        parts.push(this.renderFlame(flame, left, width, !matches(flame)));
        levels = Math.max(levels, level + 1);
        addChildren(flame, left, level + 1);
        left += width;
      }
    };
    addChildren(zoomed, 0, levels);
    fill(this.area, ...parts).style.height = `${levels * rowHeight}px`;
    if (hadFocus) parts[callers.length - 1].focus({preventScroll: true});
    hideTooltip();

    /**
     * Nested matches count once.
     * @type {(flame: Flame) => number}
     */
    const matching = flame =>
        matches(flame) ? flame.width : sum(flame.children.map(matching));
    const [root] = this.flames;
    fill(
        this.status,
        state.search && `${formatShare(matching(root) / root.width)} matches`);
  }
}

/**
 * The top-down tree's.
 * @param {import('./data.js').ViewReport} report
 * @returns {Child[]}
 */
export function buildFlames(report) {
  const rows = rowsOf(report), whole = wholeOf(rows);
  const nameOf = (/** @type {Row} */ row) => textOf(row, 'name');
  const timeOf = (/** @type {Row} */ row) => numberOf(row, 'time_s');
  const ownWidthOf = (/** @type {Row} */ row) =>
      Math.max(timeOf(row) - sum(row.children.map(timeOf)), 0);
  const withShare = (/** @type {number} */ time) =>
      `${formatSeconds(time)}, ${formatShare(time / whole)}`;
  /** @param {Flame} flame */
  const describe = flame => {
    const calls = sum(flame.rows.map(row => numberOf(row, 'calls')));
    const isLowerBound = flame.rows.some(row => row.isLowerBound);
    return [
      `${withShare(flame.width)} of all threads’ time`,
      !!flame.parent &&
          `in itself ${withShare(sumOver(flame, ownWidthOf, false))}`,
      calls > 0 &&
          `${isLowerBound ? 'at least ' : ''}${counted(calls, 'call')}`,
      !!flame.parent &&
          el('span', 'dim', formatPosition(frameOf(flame.rows[0])))
    ];
  };
  const graph = new FlameGraph(rows, {
    title: 'Call paths, summed over threads',
    base: baseOfTree(rows),
    whole,
    categories: [...new Set(rows.map(row => categoryOf(nameOf(row))))],
    reader: {
      nameOf,
      ownWidthOf,
      isRuntime: row => runtimeFunctions.has(nameOf(row))
    },
    paintOf: ({name}) => tintFor(name, categoryOf(name)),
    describe,
    detailsOf: flame => [oneStack(
        withShare(flame.width),
        ancestryOf(flame).slice(0, -1).map(each => frameOf(each.rows[0])))],
  });
  return [graph.element, notesList(report.notes)];
}
