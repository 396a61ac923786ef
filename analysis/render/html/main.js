// Starts the page: its header, its menu and its theme. A section is built when
// it is first opened.
'use strict';

/** @param {string} id */
function openSection(id) {
  const section = sections.find(each => each.id === id) || sections[0];
  const main = /** @type {HTMLElement} */ (document.querySelector('main'));
  let element = document.getElementById(section.id);
  if (element && !element.hidden) return;
  hideDetails();
  hideTooltip();
  for (const other of main.querySelectorAll('section'))
    other.hidden = other !== element;
  if (!element) {
    element =
        el('section', '',
           el('div', 'heading', el('h1', '', section.title),
              el('span', 'dim', section.about)),
           ...section.build());
    element.id = section.id;
    main.append(element);
  }
  for (const item of document.querySelectorAll('nav a'))
    item.setAttribute(
        'aria-current', String(item.getAttribute('href') === `#${section.id}`));
  if (location.hash !== `#${section.id}`)
    history[location.hash ? 'pushState' : 'replaceState'](
        null, '', `#${section.id}`);
  main.scrollTop = 0;
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  fill(byId('theme'), isDark ? 'Light' : 'Dark').onclick = () =>
      setTheme(!isDark);
  dispatchEvent(new Event('themechange'));
}

function buildFrame() {
  const fact = reports[0].facts.find(each => each.as.key === 'command');
  const command = fact ? String(fact.value) : '';
  document.title = command ? `${command} – instr` : 'instr';
  fill(byId('command'), command).title = command;
  const count = page.notes.length;
  const notes = link(
      `${counted(count, 'note')} on this trace`, 'summary',
      () => byId('notes').scrollIntoView());
  notes.className = 'badge';
  notes.title = page.notes.join('\n');
  fill(
      byId('badges'), page.selected && el('code', 'badge', page.selected),
      count > 0 && notes);
  const menu = /** @type {HTMLElement} */ (document.querySelector('nav'));
  sections.forEach((section, at) => {
    if (at && section.group !== sections[at - 1].group)
      menu.append(el('h2', '', section.group));
    menu.append(link(section.title, section.id));
  });
  menu.append(el('p', 'dim', `instr ${page.version}`));
}

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.onchange = () => setTheme(prefersDark.matches);
setTheme(prefersDark.matches);
buildFrame();
addEventListener('popstate', () => openSection(location.hash.slice(1)));
addEventListener('keydown', event => {
  if (event.key === 'Escape') hideDetails();
});
openSection(
    location.hash.slice(1) ||
    (page.start === 'source' ? 'hotspots' : page.start));
