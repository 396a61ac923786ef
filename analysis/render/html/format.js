// Numbers and names as people read them, like Format.cpp does for text.

import {shortName} from './data.js';

/** @typedef {import('./data.js').Cell} Cell */

/**
 * Like C++, and unlike `toFixed`, it rounds an exact half to the even digit.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const halves = value * 2 ** (decimals + 1), scale = 10 ** decimals;
  const isHalf = Number.isInteger(halves) && halves % 2 !== 0;
  return (isHalf ? 2 * Math.round(value * scale / 2) / scale : value)
      .toFixed(decimals);
}

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= step;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${fixed(value, decimals)} ${units[unit]}`;
}

const timeUnits = ['ns', 'µs', 'ms', 's'];

/** @param {number} nanoseconds */
export function formatSpan(nanoseconds) {
  return nanoseconds ? scaled(nanoseconds, 1000, timeUnits) : '0';
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
  return formatSpan(seconds * 1e9);
}

/**
 * A moment in nanoseconds, exact to `precision`, in the unit that suits
 * `latest`.
 * @param {number} time
 * @param {number} precision
 * @param {number} latest
 */
export function formatMoment(time, precision, latest = time) {
  const unit = clamp(Math.floor(Math.log10(Math.max(latest, 1)) / 3), 0, 3);
  const decimals = 3 * unit - Math.floor(Math.log10(Math.max(precision, 1)));
  return `${(time / 1000 ** unit).toFixed(Math.max(decimals, 0))} ${
      timeUnits[unit]}`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString('en-US');
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} share */
export function formatShare(share) {
  return `${fixed(100 * share, 1)}%`;
}

/**
 * Capitalises a heading, unless it is a name, such as a counter's.
 * @param {string} title
 */
export function formatTitle(title) {
  return title === 'cpu' ?
      'CPU' :
      typeset(title).replace(
          /^[a-z](?=[a-z]*($|[ ,]))/, first => first.toUpperCase());
}

/**
 * The views' sentences are written for terminals, in ASCII.
 * @param {string} sentence
 */
export function typeset(sentence) {
  return sentence.replace(/(\d) us\b/g, '$1 µs');
}

/** @param {number} seconds */
export function formatChange(seconds) {
  return (seconds < 0     ? '−' :
              seconds > 0 ? '+' :
                            '') +
      formatSeconds(Math.abs(seconds));
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {{file: string, line: number}} at */
export function formatPosition(at) {
  return baseName(at.file) + (at.line ? `:${at.line}` : '');
}

/** @type {Object<string, (value: number) => string>} */
const formatsByUnit = {
  count: formatCount,
  seconds: formatSeconds,
  change: formatChange,
  bytes: formatBytes,
  ratio: value => fixed(value, 2),
  real: value => String(Number(value.toPrecision(6))),
  share: formatShare,
};

/** @param {Cell} cell @param {string} unit */
export function formatCell(cell, unit) {
  if (typeof cell === 'number') return (formatsByUnit[unit] || String)(cell);
  if (typeof cell !== 'string') return '';
  return unit === 'code' ? cell : typeset(shortName(cell));
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * The first of 1, 2, 5, 10, 20... that is no less, as the step of an axis.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find(each => each * power >= least) || 10);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}

/**
 * Whether a text has all the query's words, in any order and any case.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcherOf(query) {
  const plain = (/** @type {string} */ text) =>
      text.toLowerCase().replace(/µ/g, 'u').replace(/−/g, '-');
  const words = plain(query).split(/\s+/);
  return text => words.every(word => plain(text).includes(word));
}

/**
 * Whether a list such as `0,4-7` has a number.
 * @param {string} list
 * @returns {(number: number) => boolean}
 */
export function parseList(list) {
  const ranges = [...list.matchAll(/(\d+)(?:\s*-\s*(\d+))?/g)].map(
      ([, first, last]) => [Number(first), Number(last || first)]);
  return number =>
             ranges.some(([first, last]) => first <= number && number <= last);
}

/** @param {number[]} numbers */
export function formatList(numbers) {
  /** @type {number[][]} */
  const ranges = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = ranges[ranges.length - 1];
    if (last && last[1] + 1 === number)
      last[1] = number;
    else
      ranges.push([number, number]);
  }
  return ranges
      .map(([first, last]) => first < last ? `${first}-${last}` : first)
      .join();
}
