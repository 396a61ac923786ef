// The page's sections, in the order of its menu. Those without data are left
// out.
'use strict';

/**
 * @typedef {object} Section
 * @property {string} id
 * @property {string} group
 * @property {string} title
 * @property {string} about
 * @property {() => Child[]} build
 */

/**
 * Any view, as its text has it.
 * @param {ViewReport} report
 * @param {TableOptions} options
 * @returns {Child[]}
 */
function buildReport(report, options = {}) {
  const facts = report.facts.filter(fact => fact.as.title);
  const tables =
      report.tables.filter(table => table.inText && table.rows.length);
  return [
    facts.length > 0 &&
        el('div', 'facts',
           ...facts.map(
               fact => factCard(
                   fact.as.title, formatCell(fact.value, fact.as.unit)))),
    ...tables.map(table => new TableView(table, {
                             limit: tables.length > 1 ? 15 : 100,
                             ...options
                           }).element),
    notesList(report.notes),
  ];
}

/** @param {ViewReport} report */
function buildTree(report) {
  const isBottomUp = report.variant === 'bottom-up';
  const whole =
      sum(report.tables[0].rows.filter(row => !row.parent).map(timeOfPath));
  return buildReport(report, {
    limit: 200,
    isSearchable: true,
    startsOpen: row => timeOfPath(row) > (isBottomUp ? 0.25 : 0.05) * whole &&
        (!isBottomUp || row.depth < 2),
    stacksOf: row => {
      const frames = ancestryOf(row).map(frameOf);
      return [{
        label: formatSeconds(timeOfPath(row)),
        frames: isBottomUp ? frames.reverse() : frames
      }];
    },
  });
}

/** @param {ViewReport} report */
function buildMessages(report) {
  return [
    report.matrix.labels.length > 0 && matrixCard(report),
    ...buildReport(report, {colourOf: () => 'mpi'})
  ];
}

/** @param {ViewReport} report */
function buildConcurrency(report) {
  const [facts, ...rest] =
      buildReport(report, {colourOf: row => textOf(row, 'utilisation')});
  return [facts, histogramCard(report.tables[0].rows), ...rest];
}

function findSections() {
  /** @type {Section[]} */
  const found = [];
  let group = '';
  /**
   * @param {string} id
   * @param {string} title
   * @param {string} about
   * @param {(report: ViewReport) => Child[]} build
   * @param {ViewReport|undefined} report
   */
  const add =
      (id, title, about, build = buildReport, report = findReport(id)) => {
        if (report)
          found.push({id, group, title, about, build: () => build(report)});
      };
  const coloured = (/** @type {string} */ colour) =>
      (/** @type {ViewReport} */ report) =>
          buildReport(report, {colourOf: () => colour});
  const topDown = findReport('calltree', 'top-down');
  add('diff', 'Comparison', 'What changed between two runs');
  add('summary', 'Summary',
      page.started ?
          `Recorded on ${new Date(page.started).toLocaleString(undefined, {
            dateStyle: 'long',
            timeStyle: 'short'
          })}` :
          '',
      buildSummary);
  if (page.timeline.rows.length)
    add('timeline', 'Timeline',
        'The wheel or + and − zoom. Drag or use the arrow keys to move, and drag on the axis to pick a range. Click a rank to fold it.',
        buildTimeline, reports[0]);
  add('stacks', 'Last stacks', 'Where each thread was when the trace ends');
  group = 'Time';
  add('flames', 'Flame graph',
      'Callers above their callees, each as wide as its time. Click to zoom.',
      buildFlames, topDown);
  add('hotspots', 'Hotspots', 'Select a row for its callers and its source',
      report => buildReport(report, {isSearchable: true, limit: 100}));
  add('calltree', 'Top-down', 'Time by call path', buildTree, topDown);
  add('bottom-up', 'Bottom-up',
      'Each function’s own time, and the callers that it came through',
      buildTree, findReport('calltree', 'bottom-up'));
  add('mix', 'Instruction mix',
      'Scalar and vector arithmetic and memory access, from the samples');
  group = 'Waiting';
  add('waitstates', 'Wait states',
      'Who waited where, for whom, and what that one was doing',
      coloured('bar'));
  add('critical-path', 'Critical path',
      'The work that decides the run’s length');
  add('efficiency', 'Efficiency',
      'Parallel efficiency is load balance times communication efficiency');
  add('locks', 'Locks and waits',
      'A wait matters most while the CPUs are idle or poorly used', buildLocks);
  add('concurrency', 'Concurrency', 'How many threads were running at once',
      buildConcurrency);
  add('placement', 'Placement',
      'Each thread’s cores, and its time running, ready and blocked');
  group = 'Models';
  add('mpi', 'MPI', 'Time, calls and bytes, summed over ranks',
      coloured('mpi'));
  add('messages', 'Messages', 'Point-to-point traffic, counted at the sender',
      buildMessages);
  add('openmp', 'OpenMP', 'Work, barrier waits and imbalance by construct',
      coloured('openmp'));
  add('tasks', 'Tasks',
      'Explicit OpenMP tasks, and the parallelism that they allow');
  add('cuda', 'CUDA', 'Calls, kernels, transfers and memory');
  add('kokkos', 'Kokkos', 'Kernels, copies, fences and allocations by label');
  add('counters', 'Counters', 'PAPI’s counts, and the program’s own values');
  return found;
}

const sections = findSections();
