// Starts the page: its header, its menu, and the section that the state names.

import {page} from './data.js';
import {clearSelection, showDetails} from './details.js';
import {byId, el, fill, hideTooltip, link, textBox} from './dom.js';
import {currentFinding, findingCard, markEvidence, waitsCard} from './findings.js';
import {counted} from './format.js';
import {sections} from './sections.js';
import {awaitReports} from './server.js';
import {opening, replaceSection, state, update, watchAlways} from './state.js';
import {followTheme, isDark} from './theme.js';

const main = /** @type {HTMLElement} */ (document.querySelector('main'));
const menu = /** @type {HTMLElement} */ (document.querySelector('nav'));

/** @type {Map<string, HTMLElement>} */
const menuItems = new Map();

function currentSection() {
  const id =
      state.section || (page.start === 'source' ? 'hotspots' : page.start);
  return sections.find(each => each.id === id) || sections[0];
}

function showSection() {
  const {id, title, about, build} = currentSection(),
                           finding = currentFinding();
  showDetails([]);
  hideTooltip();
  replaceSection(() => {
    const element = el(
        'section', '',
        el('div', 'heading', el('h1', '', title), el('span', 'dim grow', about),
           id !== 'summary' && textBox('Search')),
        !!finding && findingCard(finding, sections),
        !!finding && id === 'waitstates' && waitsCard(finding), ...build());
    element.id = id;
    fill(main, element).scrollTop = 0;
  });
  if (finding) markEvidence(finding);
  for (const [each, item] of menuItems)
    item.setAttribute('aria-current', String(each === id));
}

function buildHeader() {
  document.title = page.command ? `${page.command} – instr` : 'instr';
  fill(byId('command'), page.command).title = page.command;
  const count = page.notes.length;
  const notes =
      link(`${counted(count, 'note')} on this trace`, opening('summary'));
  notes.addEventListener('click', () => byId('notes')?.scrollIntoView());
  notes.className = 'badge';
  notes.title = page.notes.join('\n');
  fill(
      byId('badges'), page.selected && el('code', 'badge', page.selected),
      count > 0 && notes, page.isPending && awaitReports());
  byId('theme').onclick = () => update({theme: isDark() ? 'light' : 'dark'});
}

function buildMenu() {
  sections.forEach(({id, group, title}, at) => {
    if (at && group !== sections[at - 1].group)
      menu.append(el('h2', '', group));
    menuItems.set(id, menu.appendChild(link(title, opening(id))));
  });
  menu.append(el('p', 'dim', `instr ${page.version}`));
}

followTheme(() => fill(byId('theme'), isDark() ? 'Light' : 'Dark'));
buildHeader();
buildMenu();
addEventListener('keydown', event => {
  if (event.key === 'Escape') clearSelection();
});
if (sections.length) {
  // The reports of a served page must not take the reader off its timeline.
  if (!state.section) update({section: currentSection().id}, 'aside');
  watchAlways(['section', 'finding'], showSection);
  showSection();
}
