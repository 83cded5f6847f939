// The editor changes a draft. The engine checks it and judges it.
import { addressOf, fieldsOf, recall, writeAddress } from "./address.js";
import { ask, Latest, pause, Refusal } from "./api.js";
import { addMissingStones, drawStones, markFault, missingStones, standardSet } from "./carver.js";
import { attempt, byId, element, fillSelect, refill, report, targetOf } from "./dom.js";
import { Draft, designOf, gameFileOf, keptDrafts } from "./drafts.js";
import { printGame } from "./print.js";
import { drawRefusal, drawSuggestions, drawVerdict, drawWaiting } from "./verdict.js";

const HOLE = "x";
const CELL = ".";
const MOST_CELLS_A_SIDE = 8;
const RULES = ["rotation", "score", "stone_rule"];
const NEED_A_SOUND_DESIGN = ["play-design", "download", "print", "suggest"];

const checking = new Latest();
const editor = 1 + Math.floor(Math.random() * 2 ** 31); // Tells the server whose verdicts to drop.
let draft = null;
let typedIn = null; // The field of the last change, since a word is one step of undo.
let fileText = "";

const gameFile = () => gameFileOf(draft.design);

function drawFault(message) {
  const missing = Math.max(0, ...missingStones(draft.design));
  if (missing > 0) {
    const text = `A hand is ${missing} short of the stones that fill this board.`;
    return drawRefusal("This board needs more stones", text, [
      ["Add the missing stones", () => edit(addMissingStones)],
    ]);
  }
  markFault(message);
  // The engine's advice is for those who write the file by hand.
  const cause = message.replace(/ \(`stone_rule: free`.*\)$/, "");
  const allow = [
    "Allow any stones",
    () => edit((design) => Object.assign(design, { stone_rule: "free" })),
  ];
  drawRefusal("This design breaks a rule", cause, cause === message ? [] : [allow]);
}

async function judge(longer, signal) {
  drawWaiting(longer ? "a little longer" : "a few seconds");
  // Judging takes seconds, so it waits for a break in the clicking.
  await pause(400, signal);
  const verdict = await ask(
    "verdict",
    { game: gameFile(), editor, longer: Number(longer) },
    signal,
  );
  const again = ["Play more games", () => attempt(() => judge(true, checking.start()))];
  drawVerdict(verdict, verdict.exact || longer ? [] : [again]);
}

async function checkDesign() {
  const signal = checking.start();
  const game = gameFile();
  writeAddress({ view: "design", draft: draft.id, game });
  byId("suggestions").hidden = true;
  for (const id of NEED_A_SOUND_DESIGN) byId(id).disabled = true;
  try {
    fileText = (await ask("game", { game }, signal)).file;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return drawFault(error.message);
  }
  for (const id of NEED_A_SOUND_DESIGN) byId(id).disabled = false;
  byId("suggest").disabled = game.stones === "random";
  await judge(false, signal);
}

async function suggest() {
  const signal = checking.start();
  drawSuggestions(null);
  try {
    const found = await ask("suggest", { game: gameFile(), editor }, signal);
    drawSuggestions(found, (fairer) => edit((design) => Object.assign(design, fairer)));
  } catch (error) {
    byId("suggestions").hidden = true;
    throw error;
  }
  if (byId("verdict").querySelector(".busy")) await judge(false, signal);
}

function drawCells({ board }) {
  byId("cells").style.setProperty("--columns", board[0].length);
  byId("cells").style.setProperty("--rows", board.length);
  const drawCell = (cell, x, y) => {
    const name = `${"abcdefgh"[x]}${y + 1}`;
    const row = board[y].slice(0, x) + (cell === HOLE ? CELL : HOLE) + board[y].slice(x + 1);
    const onclick = () => edit((design) => design.board.splice(y, 1, row));
    const state = { class: cell === HOLE ? "hole" : "", "aria-pressed": cell === HOLE };
    return element(
      "button",
      { id: `edit-${name}`, "aria-label": `Hole at ${name}`, ...state, onclick },
      name,
    );
  };
  refill(
    byId("cells"),
    board.flatMap((row, y) => [...row].map((cell, x) => drawCell(cell, x, y))),
  );
}

function drawDrafts() {
  const others = keptDrafts().filter(({ id }) => id !== draft.id);
  fillSelect(
    byId("draft"),
    [draft, ...others].map(({ id, title }) => [id, title]),
    draft.id,
  );
  byId("undo-edit").disabled = !draft.canStep(-1);
  byId("redo-edit").disabled = !draft.canStep(1);
}

function draw() {
  const { design } = draft;
  drawDrafts();
  drawCells(design);
  drawStones(design, edit);
  byId("title").value = draft.title;
  byId("columns").value = design.board[0].length;
  byId("rows").value = design.board.length;
  byId("hands").value = ["random", "same", "apart"][design.hands.length];
  for (const rule of RULES) byId(rule).value = design[rule];
}

function open(next) {
  [draft, typedIn] = [next, null];
  draw();
  attempt(checkDesign);
}

// A `field` that is being typed in is not drawn again.
function edit(change, field = null) {
  draft.change(change, field !== null && field === typedIn);
  typedIn = field;
  if (field) drawDrafts();
  else draw();
  attempt(checkDesign);
}

function step(steps) {
  draft.step(steps);
  open(draft);
}

const newDraft = async (game) => Draft.of(designOf((await ask("game", { game })).game));

function download() {
  const href = URL.createObjectURL(new Blob([fileText], { type: "text/yaml" }));
  element("a", { href, download: `${draft.title}.yaml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function load(file) {
  report(null);
  try {
    const loaded = Draft.of(designOf((await ask("load", file.slice(0, 2 ** 20))).game));
    loaded.title = file.name.replace(/\.\w+$/, "");
    loaded.keep();
    open(loaded);
  } catch (error) {
    throw new Error(
      `the file ${file.name} can't be loaded: ${error.message.replace(/^file:(\d+)/, "line $1").replace(/^file: /, "")}`,
    );
  }
}

function resize(design) {
  const [columns, rows] = [Number(byId("columns").value), Number(byId("rows").value)];
  design.board = Array.from({ length: rows }, (_, y) =>
    (design.board[y] ?? "").padEnd(columns, CELL).slice(0, columns),
  );
}

function shareHands(design) {
  const first = design.hands[0] ?? standardSet();
  design.hands = { random: [], same: [first], apart: [first, structuredClone(first)] }[
    byId("hands").value
  ];
}

const sizes = Array.from({ length: MOST_CELLS_A_SIDE }, (_, index) => [index + 1, index + 1]);
for (const id of ["columns", "rows"]) {
  fillSelect(byId(id), sizes);
  byId(id).onchange = () => edit(resize);
}
for (const rule of RULES) {
  byId(rule).onchange = () => edit((design) => Object.assign(design, { [rule]: byId(rule).value }));
}
byId("hands").onchange = () => edit(shareHands);
byId("undo-edit").onclick = () => step(-1);
byId("redo-edit").onclick = () => step(1);
byId("draft").onchange = () =>
  open(new Draft(keptDrafts().find(({ id }) => id === byId("draft").value) ?? draft));
byId("title").oninput = () => {
  draft.title = byId("title").value.trim() || "Design";
  draft.keep();
  drawDrafts();
};
byId("new-draft").onclick = () => attempt(async () => open(await newDraft()));
byId("discard").onclick = () =>
  attempt(async () => {
    if (!confirm(`Delete ${draft.title}?`)) return;
    draft.discard();
    const [next] = keptDrafts();
    open(next ? new Draft(next) : await newDraft());
  });
byId("suggest").onclick = () => attempt(suggest);
byId("print").onclick = () =>
  attempt(async () => printGame(await ask("position", { game: gameFile() }), draft.title));
byId("play-design").onclick = () => {
  location.hash = addressOf({ game: gameFile() });
};
byId("download").onclick = download;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = () => {
  const [file] = byId("file").files;
  byId("file").value = ""; // Else choosing the same file again would do nothing.
  if (file) attempt(() => load(file));
};
addEventListener("keydown", (event) => {
  const steps = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
  const isOpen = document.body.dataset.view === "design" && targetOf(event).id !== "title";
  if (!steps || !isOpen || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  step(steps);
});

// With no game named, the draft in hand goes on, and a first one starts from the game on the table.
async function check({ game, draft: id }) {
  const kept = keptDrafts().find((each) => each.id === (game ? id : (draft?.id ?? each.id)));
  let next = kept && new Draft(kept);
  next ??= await newDraft(game ?? fieldsOf(recall("play") ?? "#").game);
  return () => open(next);
}

export const editorView = { name: "design", check, close: () => checking.start() };
