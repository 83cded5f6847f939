// Elements are built from nodes and strings, never from HTML, so a name always stays text.

// index.html says which kind of element an id has, so the type has the members of each that is used.
/** @typedef {HTMLInputElement & Pick<HTMLAnchorElement, "href">} Control */
export const byId = (id) => /** @type {Control} */ (document.getElementById(id));
export const targetOf = (/** @type {Event} */ event) => /** @type {Control} */ (event.target);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name === "disabled") node.disabled = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Keeps the keyboard's focus on the element with the same id.
export function refill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children.filter(Boolean));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

// `choices` are [value, label] pairs.
export function fillSelect(select, choices, chosen) {
  select.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
  select.value = chosen;
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function say(id, text, busy = false) {
  // Setting the same text again would make a screen reader repeat it.
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).classList.toggle("busy", busy);
}

export function report(problem) {
  byId("problem-text").textContent = capitalised(problem ?? "");
  byId("problem").hidden = !problem;
}

// Runs `task`, and shows what went wrong unless a newer task has merely replaced it.
export async function attempt(task) {
  try {
    await task();
  } catch (error) {
    if (error.name !== "AbortError") report(error.message);
  }
}
