// The call stack pane and the source pane, for whatever is selected.
'use strict';

/**
 * @typedef {{name: string, file: string, line: number}} StackFrame
 * @typedef {{label: string, frames: StackFrame[]}} Stack Innermost first.
 */

/** @param {Row} row @returns {StackFrame} */
function frameOf(row) {
  return {
    name: textOf(row, 'name') || textOf(row, 'site'),
    file: textOf(row, 'file'),
    line: numberOf(row, 'line')
  };
}

/** @param {string} name @returns {StackFrame} */
function frameNamed(name) {
  const row = rowsOf('hotspots').find(each => textOf(each, 'name') === name);
  return row ? frameOf(row) : {name, file: '', line: 0};
}

/**
 * From the row up to its root.
 * @param {Row} row
 */
function ancestryOf(row) {
  const rows = [row];
  for (let up = row.parent; up; up = up.parent) rows.push(up);
  return rows;
}

/**
 * The heaviest paths of the call tree that end in it.
 * @param {StackFrame} frame
 * @returns {Stack[]}
 */
function stacksEndingIn(frame) {
  const mostStacks = 30;
  const named = rowsOf('calltree', 'top-down')
                    .filter(row => textOf(row, 'name') === frame.name);
  const exact = named.filter(row => numberOf(row, 'line') === frame.line);
  const rows = exact.length ? exact : named;
  if (!rows.length) return frame.line ? [{label: '', frames: [frame]}] : [];
  rows.sort((a, b) => numberOf(b, 'time_s') - numberOf(a, 'time_s'));
  return rows.slice(0, mostStacks)
      .map(row => ({
             label: formatSeconds(numberOf(row, 'time_s')) +
                 (row.parent ? `, from ${shortName(frameOf(row.parent).name)}` :
                               ''),
             frames: ancestryOf(row).map(frameOf),
           }));
}

/**
 * For a row of any view.
 * @param {Row} row
 * @returns {Stack[]}
 */
function stacksOfRow(row) {
  const own = frameOf(row);
  const frames = listOf(row, 'path').reverse().map(frameNamed);
  if (!frames.length) return stacksEndingIn(own);
  if (own.line) frames[0] = {...own, name: frames[0].name};
  return [{label: '', frames}];
}

/**
 * The sampled seconds by line.
 * @param {string} file
 */
function heatOf(file) {
  /** @type {Map<number, number>} */
  const heat = new Map();
  for (const report of reports.filter(each => each.view === 'source'))
    for (const row of report.tables[0].rows) {
      const line = numberOf(row, 'line');
      if (textOf(row, 'file') === file && numberOf(row, 'cpu_s'))
        heat.set(line, (heat.get(line) || 0) + numberOf(row, 'cpu_s'));
    }
  return heat;
}

/** @param {HTMLElement} pane @param {StackFrame} frame */
function showSource(pane, frame) {
  const lines = sources.get(frame.file) || {};
  if (!(frame.line in lines)) {
    fill(
        pane,
        el('p', '',
           frame.line ?
               'The page does not hold this line. If the file has moved, --search-dir names its folder.' :
               'No source position is known.'));
    return;
  }
  const reach = 400, heat = heatOf(frame.file),
        hottest = Math.max(...heat.values());
  let first = frame.line;
  while (first - 1 in lines && first > frame.line - reach) --first;
  fill(pane);
  for (let line = first; line in lines && line < frame.line + reach; ++line) {
    const spent = heat.get(line) || 0;
    const mark = el('span', 'heat', spent > 0 && formatSeconds(spent));
    if (spent) {
      mark.style.background =
          `rgb(230 159 0 / ${0.12 + 0.5 * spent / hottest})`;
      mark.title = 'Sampled CPU time on this line';
    }
    pane.append(
        el('div', line === frame.line ? 'here' : '', heat.size > 0 && mark,
           el('span', '', String(line)), lines[line]));
  }
  const here = /** @type {HTMLElement} */ (pane.querySelector('.here'));
  pane.scrollTop = here.offsetTop - 2 * here.offsetHeight;
}

function hideDetails() {
  byId('details').hidden = true;
}

/** @param {Stack[]} stacks None hides the panes. */
function showDetails(stacks) {
  const details = byId('details');
  details.hidden = !stacks.length;
  if (details.hidden) return;
  const list = el('div'), source = el('div'),
        path = el('span', 'dim grow path-name');
  list.id = 'stack';
  source.id = 'source';
  /** @param {StackFrame[]} frames @param {number} chosen */
  const choose = (frames, chosen) => {
    [...list.children].forEach(
        (item, at) => item.setAttribute('aria-current', String(at === chosen)));
    path.title = path.textContent = frames[chosen].file;
    showSource(source, frames[chosen]);
  };
  const showStack = (/** @type {number} */ which) => {
    const frames = stacks[which].frames;
    fill(
        list,
        ...frames.map(
            (frame, at) => fill(
                button('', () => choose(frames, at), frame.name),
                el('span', 'grow', shortName(frame.name)),
                el('span', 'dim', formatPosition(frame)))));
    choose(
        frames,
        Math.max(
            frames.findIndex(frame => frame.line && sources.has(frame.file)),
            0));
  };
  const labels = stacks.map(stack => stack.label);
  fill(
      details,
      el('div', 'bar-of-tools', el('h3', '', 'Call stack'),
         stacks.length > 1 ? chooser('Call stack', labels, showStack) :
                             el('span', 'dim path-name', labels[0])),
      el('div', 'bar-of-tools', el('h3', '', 'Source'), path,
         button('Close', hideDetails, 'Esc')),
      list, source);
  showStack(0);
}
