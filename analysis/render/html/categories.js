// The one table of what time is spent on, with each category's title and
// colour. The main ones are Okabe and Ito's, which colour-blind people can tell
// apart.

/**
 * By key: the title, the colour, and that in the dark theme if it differs.
 * @type {Object<string, string[]>}
 */
const categories = {
  compute: ['Compute', '#56b4e9'],
  unknown: ['Not known', '#999999'],
  mpi: ['MPI', '#e69f00'],
  openmp: ['OpenMP waits', '#cc79a7'],
  cuda: ['CUDA calls', '#009e73'],
  locks: ['Locks and waits', '#d55e00'],
  io: ['File I/O', '#7b68d9', '#9486e8'],
  page_faults: ['Page faults', '#a9865b'],
  sleep: ['Sleeping', '#8592a6', '#77859b'],
  join: ['Joining threads', '#b5ab96', '#857d6c'],
  device: ['Device work', '#f0e442'],
  idle: ['Idle', '#ccd2da', '#454f5e'],
  // The other classes of utilisation.
  poor: ['Poor', '#d55e00'],
  ok: ['Ok', '#f0c442'],
  ideal: ['Ideal', '#009e73'],
  over: ['Over', '#0072b2'],
  // The verdicts of a comparison.
  slower: ['Slower', '#e8743b'],
  faster: ['Faster', '#3d9be0'],
  noise: ['Within the noise', '#d5d9e0', '#3a4352'],
};

export const utilisations = ['idle', 'poor', 'ok', 'ideal', 'over'];

/** @param {string} key */
export function titleOf(key) {
  return (categories[key] || categories.unknown)[0];
}

/**
 * Makes each colour a variable of the style sheet, under its key.
 * @param {boolean} isDark
 */
export function defineColours(isDark) {
  for (const [key, [, light, dark]] of Object.entries(categories))
    document.documentElement.style.setProperty(
        `--${key}`, isDark && dark || light);
}

/**
 * For canvases, which cannot use variables.
 * @param {string} name A category, or a variable of page.css.
 */
export function styleValue(name) {
  return getComputedStyle(document.documentElement)
      .getPropertyValue(`--${name}`)
      .trim();
}

/**
 * Red, green and blue.
 * @param {string} name
 */
export function channelsOf(name) {
  const number = parseInt(styleValue(name).slice(1), 16);
  return [16, 8, 0].map(shift => number >> shift & 255);
}

/** @param {number[]} from @param {number[]} to @param {number} share */
export function blend(from, to, share) {
  return from.map((value, at) => Math.round(value + (to[at] - value) * share));
}

/**
 * @typedef {{fill: string, ink: string}} Paint A colour, and one for text that
 *     can be read on it.
 */

/** @param {number[]} channels @returns {Paint} */
export function paintOf(channels) {
  const [red, green, blue] = channels.map(value => (value / 255) ** 2.2);
  const luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  return {
    fill: `rgb(${channels.join()})`,
    ink: luminance > 0.18 ? '#000000' : '#ffffff'
  };
}

/**
 * A category's colour, lighter for some names, so that neighbours stand apart.
 * @param {string} name
 * @param {string} category
 */
export function tintFor(name, category) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.charCodeAt(0)) % 1009;
  return paintOf(
      blend(channelsOf(category), [255, 255, 255], 0.15 + 0.09 * (hash % 5)));
}
