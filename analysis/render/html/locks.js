// Locks and waits: the view's table for each grouping, filtered by utilisation.
'use strict';

/** @type {Column[]} */
const lockColumns = [
  ['name', 'waits, and their callers', 'name'],
  ['type', 'type', 'text'],
  ['wait_s', 'waiting', 'seconds'],
  ['', 'by use of the CPUs', 'stack'],
  ['count', 'waits', 'count'],
  ['holder', 'held by', 'text'],
  ['creator', 'created in', 'text'],
].map(([key, title, unit]) => ({key, title, unit, spare: 0}));

/**
 * @param {string} text Such as `solve at heat.c:31`.
 * @returns {StackFrame}
 */
function parseFrame(text) {
  const parts = /^(.*) at (.*):(\d+)$/.exec(shortName(text)) ||
      /^(.*) at (.*):(\d+)$/.exec(text);
  if (!parts) return frameNamed(text);
  const line = Number(parts[3]);
  const found = [...sources].find(
      ([file, lines]) => baseName(file) === parts[2] && line in lines);
  return {name: parts[1], file: found ? found[0] : parts[2], line};
}

/**
 * @param {ViewReport} report
 * @param {boolean[]} wanted By class of utilisation.
 * @param {Map<Row, () => Stack[]>} stacks Gets an entry for each new row.
 * @returns {Table}
 */
function lockTable(report, wanted, stacks) {
  const [groups, callers, text] = report.tables;
  const labels = text.rows.filter(row => !row.parent);
  const timesOf = (/** @type {Row} */ row) =>
      utilisations.map((use, at) => wanted[at] ? numberOf(row, `${use}_s`) : 0);
  const longest = Math.max(...groups.rows.map(row => sum(timesOf(row))));
  const timeCells = (/** @type {Row} */ row) =>
      [sum(timesOf(row)), timesOf(row).map(time => time / longest)];
  const stackOf = (/** @type {Row} */ path) => ({
    label: `waited ${formatSeconds(sum(timesOf(path)))} in ${
        parseFrame(listOf(path, 'frames')[0]).name}`,
    frames: listOf(path, 'frames').map(parseFrame),
  });
  /** @type {Row[][]} */
  const pathsByGroup = groups.rows.map(() => []);
  for (const path of callers.rows)
    if (sum(timesOf(path)) && listOf(path, 'frames').length)
      pathsByGroup[numberOf(path, 'row')].push(path);
  /** @type {Row[]} */
  const rows = [];
  groups.rows.forEach((group, at) => {
    if (!sum(timesOf(group))) return;
    const [label, type, ...rest] = labels[at].cells, paths = pathsByGroup[at];
    const count = sum(utilisations.map(
        (use, which) => wanted[which] ? numberOf(group, `${use}_count`) : 0));
    const row = makeRow(
        lockColumns,
        [label, type, ...timeCells(group), count, ...rest.slice(-2)]);
    const creator = {
      name: textOf(group, 'created_in'),
      file: textOf(group, 'created_file'),
      line: numberOf(group, 'created_line')
    };
    stacks.set(
        row,
        () =>
            [...paths.map(stackOf),
             ...type && creator.name ?
                 [{label: 'where it was created', frames: [creator]}] :
                 []]);
    rows.push(row);
    for (const path of paths) {
      // A path's waits are not counted by class.
      const waits = wanted.every(Boolean) ? numberOf(path, 'count') : null;
      const child = makeRow(
          lockColumns,
          [
            listOf(path, 'frames').slice(0, 3).map(shortName).join(' ← '), '',
            ...timeCells(path), waits, '', ''
          ],
          row);
      stacks.set(child, () => [stackOf(path)]);
      rows.push(child);
    }
  });
  return {
    key: '',
    title: 'Worst use of the CPUs first',
    inText: true,
    columns: lockColumns,
    rows
  };
}

/** @type {TableView|null} */
let locksView = null;

/** The worst that has a holder: the others are no contention. */
function selectWorstLock() {
  const row =
      locksView && locksView.table.rows.find(each => textOf(each, 'holder'));
  if (locksView && row) locksView.select(row);
}

/** @returns {Child[]} */
function buildLocks() {
  const variants = reports.filter(report => report.view === 'locks');
  const wanted = utilisations.map(() => true), notes = el('div');
  /** @type {Map<Row, () => Stack[]>} */
  const stacks = new Map();
  let report = variants[0];
  const update = () => {
    stacks.clear();
    hideDetails();
    view.setTable(lockTable(report, wanted, stacks));
    fill(notes, notesList(report.notes));
  };
  const grouping =
      chooser('Group by', variants.map(each => `By ${each.variant}`), at => {
        report = variants[at];
        update();
      });
  const filters = utilisations.map((use, at) => checkBox(isOn => {
                                     wanted[at] = isOn;
                                     update();
                                   }, swatch(use), use));
  const view = locksView = new TableView(lockTable(report, wanted, stacks), {
    tools: [...filters, grouping],
    isSearchable: true,
    startsOpen: row => row.children.length <= 3,
    stacksOf: row => (stacks.get(row) || (() => []))(),
  });
  update();
  return [view.element, notes];
}
