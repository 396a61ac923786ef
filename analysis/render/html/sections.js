// The page's sections, in the order of its menu. Those without data are left
// out.

import {buildStacks} from './crash.js';
import {findReport, page} from './data.js';
import {buildDiff} from './diff.js';
import {buildFlames} from './flame.js';
import {buildDelays, buildGains} from './gains.js';
import {buildIterations} from './iterations.js';
import {buildLocks} from './locks.js';
import {buildConcurrency, buildHotspots, buildMemory, buildMessages, buildMix, buildPlacement, buildReport, buildTree} from './report.js';
import {buildScaling} from './scaling.js';
import {buildSummary} from './summary.js';
import {buildTimeline} from './timeline/section.js';

/** @typedef {import('./data.js').ViewReport} ViewReport */
/** @typedef {import('./dom.js').Child} Child */
/**
 * @typedef {{id: string, group: string, title: string, about: string,
 *            build: () => Child[]}} Section
 * @typedef {(report: ViewReport, sections: Section[]) => Child[]} Builder
 *
 * @typedef {[string, string, string, (Builder|string)?]} Line The view;
 *     the title; what it is about; and
 *     what builds it, or the colour of its bars if its tables will do.
 */

const recorded = page.started ?
    `Recorded on ${new Date(page.started).toLocaleString(undefined, {
      dateStyle: 'long',
      timeStyle: 'short'
    })}` :
    '';

// clang-format off
/** @type {Object<string, Line[]>} */
const linesByGroup = {
  '': [
    ['diff', 'Comparison', 'What changed between two runs', buildDiff],
    ['scaling', 'Scaling', 'Runs of several sizes; p is the number of threads of all ranks', buildScaling],
    ['summary', 'Summary', recorded, buildSummary],
    ['stacks', 'Last stacks', 'Where each thread was when the trace ends', buildStacks],
    ['whatif', 'Predicted gains', 'What each change would save, by a replay of the run', buildGains],
  ],
  'Time': [
    ['flames', 'Flame graph', 'Callers above their callees, each as wide as its time. Click to zoom.', buildFlames],
    ['hotspots', 'Hotspots', 'Select a row for its callers and its source', buildHotspots],
    ['calltree', 'Top-down', 'Time by call path', buildTree],
    ['bottom-up', 'Bottom-up', 'Each function’s own time, and the callers that it came through', buildTree],
    ['mix', 'Instruction mix', 'Scalar and vector arithmetic and memory access, from the samples', buildMix],
    ['iterations', 'Iterations', 'The time per step, its trend, and what made steps slow', buildIterations],
  ],
  'Waiting': [
    ['waitstates', 'Wait states', 'Who waited where, for whom, and what that one was doing', 'bar'],
    ['delays', 'Delays', 'Each wait, charged to the work that caused it: directly, or through other waits', buildDelays],
    ['critical-path', 'Critical path', 'The work that decides the run’s length'],
    ['efficiency', 'Efficiency', 'Parallel efficiency is load balance times communication efficiency'],
    ['locks', 'Locks and waits', 'A wait matters most while the CPUs are idle or poorly used', buildLocks],
    ['concurrency', 'Concurrency', 'How many threads were running at once', buildConcurrency],
    ['placement', 'Placement', 'Each thread’s cores, and its time running, ready and blocked', buildPlacement],
  ],
  'System': [
    ['io', 'File I/O', 'Calls, bytes and time, by file and by the function that asked', 'io'],
    ['memory', 'Memory', 'Who allocated it, and what first touching it cost', buildMemory],
  ],
  'Models': [
    ['mpi', 'MPI', 'Time, calls and bytes, summed over ranks', 'mpi'],
    ['messages', 'Messages', 'Point-to-point traffic, counted at the sender', buildMessages],
    ['openmp', 'OpenMP', 'Work, barrier waits and imbalance by construct', 'openmp'],
    ['tasks', 'Tasks', 'Explicit OpenMP tasks, and the parallelism that they allow'],
    ['cuda', 'CUDA', 'Calls, kernels, transfers and memory'],
    ['kokkos', 'Kokkos', 'Kernels, copies, fences and allocations by label'],
    ['counters', 'Counters', 'PAPI’s counts, and the program’s own values'],
  ],
};
// clang-format on

/**
 * The sections that are not named after their view.
 * @type {Object<string, ViewReport|undefined>}
 */
const otherReports = {
  'flames': findReport('calltree', 'top-down'),
  'bottom-up': findReport('calltree', 'bottom-up'),
};

/** @param {string} group @param {Line} line @returns {Section[]} */
function sectionOf(group, [id, title, about, how = '']) {
  const report = otherReports[id] || findReport(id);
  if (!report) return [];
  const build = () => typeof how === 'string' ?
      buildReport(report, {colourOf: () => how}) :
      how(report, sections);
  return [{id, group, title, about, build}];
}

export const sections =
    Object.entries(linesByGroup)
        .flatMap(
            ([group, lines]) => lines.flatMap(line => sectionOf(group, line)));
if (page.timeline.rows.length)
  sections.splice(1, 0, {
    id: 'timeline',
    group: '',
    title: 'Timeline',
    about:
        'The wheel or + and − zoom, and dragging moves. Enter selects a call, and the arrow keys go on from there.',
    build: buildTimeline
  });
