// What a page asks of `instr view`. A page in a file asks for nothing.

import {el, fill} from './dom.js';
import {writeAddress} from './state.js';

/**
 * @param {string} name
 * @param {Object<string, string|number>} parameters
 */
export async function ask(name, parameters = {}) {
  const query = new URLSearchParams(
      Object.entries(parameters).map(([key, value]) => [key, String(value)]));
  const reply = await fetch(`${name}?${query}`);
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

/**
 * A large trace's timeline is served before its reports are ready. This loads
 * the page again once they are, and returns a badge that says so.
 */
export function awaitReports() {
  const badge =
      el('span', 'badge', 'The tables, arrows and critical path will follow');
  const poll = async () => {
    const status =
        await ask('status').then(reply => reply.text(), () => 'failed');
    if (status === 'pending') {
      setTimeout(poll, 500);
    } else if (status === 'complete') {
      writeAddress();
      location.reload();
    } else {
      fill(badge, 'There are no tables: see what instr view has printed');
    }
  };
  poll();
  return badge;
}
