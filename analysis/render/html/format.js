// Numbers and names as people read them, like Format.cpp does for text.
'use strict';

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= step;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

const timeUnits = ['ns', 'µs', 'ms', 's'];

/** @param {number} nanoseconds */
function formatSpan(nanoseconds) {
  return nanoseconds ? scaled(nanoseconds, 1000, timeUnits) : '0';
}

/** @param {number} seconds */
function formatSeconds(seconds) {
  return formatSpan(seconds * 1e9);
}

/**
 * A moment in nanoseconds, exact to `precision`, in the unit that suits
 * `latest`.
 * @param {number} time
 * @param {number} precision
 * @param {number} latest
 */
function formatMoment(time, precision, latest = time) {
  const unit = clamp(Math.floor(Math.log10(Math.max(latest, 1)) / 3), 0, 3);
  const decimals = 3 * unit - Math.floor(Math.log10(Math.max(precision, 1)));
  return `${(time / 1000 ** unit).toFixed(Math.max(decimals, 0))} ${
      timeUnits[unit]}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString('en-US');
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} share */
function formatShare(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/**
 * Capitalises a heading, unless it is a name, such as a counter's.
 * @param {string} title
 */
function formatTitle(title) {
  return title === 'cpu' ?
      'CPU' :
      title.replace(/^[a-z](?=[a-z]*($|[ ,]))/, first => first.toUpperCase());
}

/** @param {string} name */
function shortName(name) {
  return shortNames.get(name) || name;
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {{file: string, line: number}} at */
function formatPosition(at) {
  return baseName(at.file) + (at.line ? `:${at.line}` : '');
}

/** @type {Object<string, (value: number) => string>} */
const formatsByUnit = {
  count: formatCount,
  seconds: formatSeconds,
  change: value => (value < 0 ? '−' : '+') + formatSeconds(Math.abs(value)),
  bytes: formatBytes,
  ratio: value => value.toFixed(2),
  real: value => String(Number(value.toPrecision(6))),
  share: formatShare,
};

/** @param {Cell} cell @param {string} unit */
function formatCell(cell, unit) {
  if (typeof cell === 'number') return (formatsByUnit[unit] || String)(cell);
  return typeof cell === 'string' ? shortName(cell) : '';
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}
