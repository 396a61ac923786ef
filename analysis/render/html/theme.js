// The light and the dark theme: the reader's choice, or else the system's.

import {defineColours} from './categories.js';
import {state, watch, watchAlways, whileInSection} from './state.js';

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

export function isDark() {
  return state.theme ? state.theme === 'dark' : prefersDark.matches;
}

/** @param {() => void} react Called now, and after each change of theme. */
export function followTheme(react) {
  const apply = () => {
    document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
    defineColours(isDark());
    react();
  };
  apply();
  prefersDark.addEventListener('change', apply);
  watchAlways(['theme'], apply);
}

/**
 * For what is drawn with the theme's colours, to fit an element.
 * @param {Element} element
 * @param {() => void} paint
 */
export function watchLook(element, paint) {
  const signal = whileInSection();
  watch(['theme'], paint);
  prefersDark.addEventListener('change', paint, {signal});
  // Painting may change the size, which an observer must not do at once.
  const observer = new ResizeObserver(
      () => requestAnimationFrame(() => signal.aborted || paint()));
  observer.observe(element);
  signal.addEventListener('abort', () => observer.disconnect());
}
