// The flame graph: the top-down tree, with each path as wide as its time.
'use strict';

/** @param {Row} row */
function timeOfPath(row) {
  return numberOf(row, 'time_s');
}

/** @param {ViewReport} report @returns {Child[]} */
function buildFlames(report) {
  const rowHeight = 22, narrowest = 0.0008;
  const rows = report.tables[0].rows, roots = rows.filter(row => !row.parent);
  const whole = sum(roots.map(timeOfPath));
  const stateOf = (/** @type {Row} */ row) =>
      stateByName.get(textOf(row, 'name')) || 0;
  const flames = el('div', 'flames'), status = el('span', 'dim');
  /** @type {Row|null} */
  let focus = null;
  let query = '', height = 0;
  const matches = (/** @type {Row} */ row) =>
      textOf(row, 'name').toLowerCase().includes(query);

  /** @param {Row} row @param {number} left @param {number} width */
  function addFlame(row, left, width) {
    const frame = frameOf(row);
    const flame = button(width > 0.03 ? shortName(frame.name) : '', () => {
      focus = row;
      render();
      showDetails([{
        label: formatSeconds(timeOfPath(row)),
        frames: ancestryOf(row).map(frameOf)
      }]);
    });
    flame.ariaLabel = frame.name;
    flame.classList.toggle('faded', !matches(row));
    Object.assign(flame.style, {
      left: `${100 * left}%`,
      width: `${100 * width}%`,
      top: `${row.depth * rowHeight}px`,
      background: tintFor(frame.name, stateOf(row))
    });
    const calls = numberOf(row, 'calls');
    addTooltip(
        flame,
        () =>
            [shortName(frame.name),
             `${formatSeconds(timeOfPath(row))}, ${
                 formatShare(timeOfPath(row) / whole)} of the graph`,
             calls > 0 &&
                 `${row.isLowerBound ? 'at least ' : ''}${
                     counted(calls, 'call')}`,
             el('span', 'dim', formatPosition(frame))]);
    height = Math.max(height, (row.depth + 1) * rowHeight);
    flames.append(flame);
  }

  /** @param {Row[]} level @param {number} left @param {number} scale */
  function addLevel(level, left, scale) {
    for (const row of level) {
      const width = timeOfPath(row) * scale;
      if (width >= narrowest) {
        addFlame(row, left, width);
        addLevel(row.children, left, scale);
      }
      left += width;
    }
  }

  /**
   * Nested matches count once.
   * @param {Row[]} level
   * @returns {number}
   */
  function matchingTime(level) {
    return sum(level.map(
        row => matches(row) ? timeOfPath(row) : matchingTime(row.children)));
  }

  function render() {
    fill(flames);
    hideTooltip();
    height = 0;
    for (const row of focus ? ancestryOf(focus) : []) addFlame(row, 0, 1);
    addLevel(
        focus ? focus.children : roots, 0,
        1 / (focus ? timeOfPath(focus) : whole));
    flames.style.height = `${height}px`;
    fill(
        status, query && `${formatShare(matchingTime(roots) / whole)} matches`);
  }

  render();
  const present = new Set(rows.map(stateOf));
  const showAll = button('Show all', () => {
    focus = null;
    render();
  });
  const search = searchBox('Highlight functions', text => {
    query = text;
    render();
  });
  return [
    card(
        `${formatSeconds(whole)}, summed over threads`,
        [
          legend(states.filter((_, at) => present.has(at))), showAll, status,
          search
        ],
        flames),
    notesList(report.notes),
  ];
}
