// What the editor says about a design.
import {byId, capitalised, element} from './dom.js';

function say(kind, heading, text) {
  byId('verdict').classList.toggle('refused', kind === 'refused');
  byId('verdict').replaceChildren(
      element('h2', {class: kind === 'waiting' ? 'busy' : ''}, heading),
      element('p', {}, text),
  );
  byId('findings').hidden = true;
}

export const drawRefusal = (heading, message) => say('refused', heading, capitalised(message));
export const drawWaiting = () => say('waiting', 'Judging the design', 'This takes a few seconds.');

export function drawVerdict() {}
