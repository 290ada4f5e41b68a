// Users' text enters the page here, and only ever as text.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;
// Controls, and the overrides that make a text read as another. Embeddings and isolates are
// ordinary in Arabic and Hebrew, and end with their element.
const MISLEADING = /[\x00-\x08\x0e-\x1f\x7f-\x9f\u202d\u202e]/g;

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const escaped = (character) => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0");
const readable = (text) => text.replace(/[\s\x85]+/g, " ").replace(MISLEADING, escaped);

// By the share of letters: dir="auto" goes by the first, which may be that of a Latin name.
function directionOf(text) {
  const rightToLeft = text.match(RIGHT_TO_LEFT)?.length;
  return rightToLeft && 3 * rightToLeft > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";
}

function setText(node, text) {
  node.textContent = readable(text);
  node.dir = directionOf(text);
  return node;
}

function element(tag, className, text) {
  const node = document.createElement(tag);
  node.className = className;
  return text === undefined ? node : setText(node, text);
}

