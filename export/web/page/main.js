import { fieldsOf, gameLeftOpen, recall, restoreAddress } from "./address.js";
import { attempt, byId, report } from "./dom.js";
import { editorView } from "./editor.js";
import { listen } from "./input.js";
import { matchView } from "./match.js";
import { setupView } from "./setup.js";

// A view's check(fields) throws if the address is bad, and else returns a function that opens it.
/** @type {{ name: string, user?: object, check(fields: any): Promise<Function>, close(): void }[]} */
const VIEWS = [editorView, setupView];
let shown = null;

async function open(address) {
  const fields = fieldsOf(address);
  const view = VIEWS.find(({ name }) => name === fields.view) ?? matchView;
  const asked = location.hash;
  const start = await view.check(fields);
  if (location.hash !== asked) return;
  shown?.close();
  shown = view;
  document.body.dataset.view = view.name;
  byId("to-play").setAttribute("aria-current", String(view !== editorView));
  byId("to-design").setAttribute("aria-current", String(view === editorView));
  attempt(start);
}

// After a bad link, what was on show stays. On a new page that is the last game played.
async function route() {
  report(null);
  try {
    await open(location.hash);
  } catch (error) {
    report(error.message);
    if (!restoreAddress()) await open(recall("play") ?? "#").catch(() => open("#").catch(() => {}));
  }
}

listen(() => shown?.user);
addEventListener("hashchange", route);
byId("retry").onclick = route;
byId("dismiss").onclick = () => report(null);
byId("to-play").href = recall("play") ?? "#";
gameLeftOpen().then((address) => {
  if (address && !location.hash) history.replaceState(null, "", address);
  route();
});
