import {readAddress} from './address.js';
import {attempt, byId} from './dom.js';
import {closeEditor, openEditor} from './editor.js';
import {closeMatch, openMatch} from './match.js';

function route() {
  attempt(async () => {
    const address = readAddress();
    const designing = address.view === 'design';
    closeMatch();
    closeEditor();
    byId('to-play').setAttribute('aria-current', !designing);
    byId('to-design').setAttribute('aria-current', designing);
    await (designing ? openEditor(address) : openMatch(address));
  });
}

addEventListener('hashchange', route);
byId('retry').onclick = route;
route();
