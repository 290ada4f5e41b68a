// What clicks and keys do.

// A double click or a bouncing key must not confirm the next document, which nobody has read.
const SETTLING_MS = 500;
const MESSAGE_MS = 6000;
const LEAP = 10; // sentences, for Page Up and Page Down
const WIDE = matchMedia("(width > 54rem)"); // as in the style

const work = new Work(JSON.parse(byId("content").textContent), (isStored) => {
  byId("storage-warning").hidden = isStored;
  byId("storage-warning").textContent = isStored
    ? ""
    : "Your work is not being saved: this browser's storage is off or full. Download before you close or reload the page.";
});
const OVERVIEW = work.documents.length; // the place after the last document

let place = 0;
let placeBefore = 0; // where "Back" leads from the overview
let rows = new Map();
let cursor = 0; // the index of the sentence that keys act on
let cleared = []; // the marks that "Undo" brings back
let decidedAt = -Infinity;
let downloaded = ""; // the entries at the last download
let messageTimer;

const marks = () => work.entries[place].marks;
const markable = () => work.documents[place].markable;

function say(message) {
  byId("message").textContent = message;
  clearTimeout(messageTimer);
  if (message) messageTimer = setTimeout(say, MESSAGE_MS, "");
}

// On a narrow screen an open summary would cover the text.
function fitSummary() {
  byId("marked").open = WIDE.matches;
}

function redraw() {
  drawHeader(work, place);
  if (place === OVERVIEW) return drawOverview(work);
  drawMarks(work.documents[place], work.entries[place], rows);
  byId("clear").textContent = cleared.length ? "Undo" : "Clear";
}

function goTo(wanted) {
  if (wanted < 0 || wanted > OVERVIEW) return;
  if (place !== OVERVIEW) placeBefore = place;
  place = wanted;
  cleared = [];
  say("");
  work.write("place", place);
  byId("reading").hidden = place === OVERVIEW;
  byId("overview").hidden = place !== OVERVIEW;
  if (place !== OVERVIEW) rows = drawDocument(work.documents[place], place);
  redraw();
  if (place === OVERVIEW) byId("outcome").focus({ preventScroll: true });
  else pointAt(markable()[0], null);
  scrollTo(0, 0);
}

// `block` is how to scroll the sentence into view, or null not to.
function pointAt(index, block = "nearest") {
  if (index === undefined) return;
  rows.get(cursor)?.setAttribute("tabindex", -1);
  cursor = index;
  rows.get(cursor).tabIndex = 0;
  rows.get(cursor).focus({ preventScroll: true });
  if (block) rows.get(cursor).scrollIntoView({ block });
}

function move(steps) {
  const position = markable().indexOf(cursor) + steps;
  pointAt(markable()[Math.max(0, Math.min(position, markable().length - 1))]);
}

function jumpAmong(indices) {
  pointAt(indices.find((index) => index > cursor) ?? indices[0], "center");
}

function sectionStarts() {
  const headings = work.documents[place].blocks.filter((block) => block.kind === "heading");
  return headings.map((block) => block.stop).filter((index) => rows.has(index));
}

// A confirmed document that is changed has to be confirmed again.
function setMarks(indices, undoable = []) {
  cleared = undoable;
  say("");
  work.set(place, "changed", indices);
  redraw();
}

function toggle(index, block) {
  pointAt(index, block);
  setMarks(marks().includes(index) ? marks().filter((each) => each !== index) : [...marks(), index]);
}

function clearOrUndo() {
  if (cleared.length) setMarks(cleared);
  else if (marks().length) setMarks([], marks());
  pointAt(cursor, null);
}

function decide(status) {
  if (performance.now() - decidedAt < SETTLING_MS) return;
  if (status === "confirmed" && !marks().length) {
    return say("Mark at least one sentence, or skip this document.");
  }
  work.set(place, status);
  const left = work.placesWith("open", "changed");
  goTo(left.find((each) => each > place) ?? left[0] ?? OVERVIEW);
  decidedAt = performance.now();
}

function download() {
  if (place !== OVERVIEW) pointAt(cursor, null);
  const lines = work.extracts();
  if (!lines.length) return say("There is nothing to download yet: confirm a document first.");
  const href = URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" }));
  Object.assign(element("a", ""), { href, download: "extracts.jsonl" }).click();
  downloaded = JSON.stringify(work.entries);
  const changed = work.placesWith("changed").length;
  const lacking = changed ? ` It lacks ${changed} that you changed and did not confirm.` : "";
  say(`extracts.jsonl has ${counted(lines.length, "confirmed document")}.${lacking}`);
}

const toggleOverview = () => goTo(place === OVERVIEW ? placeBefore : OVERVIEW);

const KEYS_ANYWHERE = new Map([
  ["arrowleft", () => goTo(place - 1)],
  ["arrowright", () => goTo(place + 1)],
  ["a", toggleOverview],
  ["d", download],
]);
const MOVING_KEYS = new Map([
  ["arrowdown", () => move(1)],
  ["j", () => move(1)],
  ["arrowup", () => move(-1)],
  ["k", () => move(-1)],
  ["pagedown", () => move(LEAP)],
  ["pageup", () => move(-LEAP)],
  ["end", () => move(Infinity)],
  ["home", () => move(-Infinity)],
  ["m", () => jumpAmong(marks())],
  ["h", () => jumpAmong(sectionStarts())],
]);
const CHANGING_KEYS = new Map([
  [" ", () => toggle(cursor)],
  ["enter", () => decide("confirmed")],
  ["s", () => decide("skipped")],
  ["c", clearOrUndo],
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard of another script, a letter is known by where it is.
  const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if ([" ", "enter"].includes(key) && event.target.closest("button, summary")) return;
  const tables = place === OVERVIEW ? [KEYS_ANYWHERE] : [KEYS_ANYWHERE, MOVING_KEYS, CHANGING_KEYS];
  const table = tables.find((each) => each.has(key));
  if (!table) return;
  event.preventDefault();
  if (!event.repeat || table === MOVING_KEYS) table.get(key)();
});

function onClickIn(id, field, act) {
  byId(id).addEventListener("click", (event) => {
    const target = event.target.closest(`[data-${field}]`);
    if (target) act(Number(target.dataset[field]), event);
  });
}

onClickIn("text", "index", (index, event) => {
  const isDrag = event.detail === 1 && !getSelection().isCollapsed; // to copy some words
  if (!isDrag) toggle(index, null); // nothing may move under the pointer
});
onClickIn("picks", "index", (index) => {
  fitSummary();
  pointAt(index, "center");
});
onClickIn("list", "place", goTo);
byId("previous").onclick = () => goTo(place - 1);
byId("next").onclick = () => goTo(place + 1);
byId("all").onclick = toggleOverview;
byId("download").onclick = byId("download-all").onclick = download;
byId("clear").onclick = clearOrUndo;
byId("skip").onclick = () => decide("skipped");
byId("confirm").onclick = () => decide("confirmed");

addEventListener("storage", ({ key }) => {
  if (key && work.refresh(key) !== undefined) redraw();
});
addEventListener("beforeunload", (event) => {
  const isUnstored = [...work.unstored.keys()].some(Number.isInteger);
  if (isUnstored && downloaded !== JSON.stringify(work.entries)) event.preventDefault();
});
WIDE.onchange = fitSummary;

fitSummary();
byId("no-script").hidden = true;
byId("app").hidden = false;
const storedPlace = work.read("place");
goTo(Number.isInteger(storedPlace) && storedPlace >= 0 && storedPlace <= OVERVIEW ? storedPlace : 0);
