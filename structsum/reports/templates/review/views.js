// Draw the page from the work. Nothing here changes the work.

const LONGEST_LABEL = 300; // characters of a title, an id or a speaker's name

const shortened = (text) => (text.length > LONGEST_LABEL ? text.slice(0, LONGEST_LABEL) + "…" : text);
const statusTag = (node, status) =>
  Object.assign(node, { className: `tag ${status}`, textContent: STATUS_NAMES[status] });

function drawHeader(work, place) {
  const total = work.documents.length;
  byId("all").textContent = place < total ? `${place + 1} of ${total}` : "Back";
  byId("previous").disabled = place === 0;
  byId("next").disabled = place === total;
  byId("confirmed-count").textContent = work.placesWith("confirmed").length;
  const steps = work.entries.map(({ status }, each) => element("span", each === place ? "current" : status));
  byId("progress").replaceChildren(...steps);
}

// Returns the elements of the sentences that may be marked, by index.
function drawDocument({ record, source, blocks, markable, suggested }, place) {
  setText(byId("title"), shortened(record.title ?? `Document ${place + 1}`));
  byId("title").classList.toggle("untitled", !record.title);
  setText(byId("query"), record.query ?? "");
  const names = [...new Set([record.id, source])].map((name) => element("bdi", "", shortened(name)));
  byId("about").replaceChildren(counted(markable.length, "sentence"), ...names.flatMap((name) => [" · ", name]));

  const sentences = record.sentences.map((text) => element("div", "sentence", text));
  const rows = new Map(markable.map((index) => [index, sentences[index]]));
  for (const [index, row] of rows) {
    row.setAttribute("role", "checkbox");
    row.setAttribute("aria-checked", "false");
    row.tabIndex = -1;
    row.dataset.index = index;
  }
  for (const index of suggested) rows.get(index).classList.add("suggested");

  const text = document.createDocumentFragment();
  let speaker;
  for (const block of blocks) {
    const node = text.appendChild(element("div", `block ${block.kind}`));
    if (block.aside) {
      const kind = element("span", "tag", block.kind.replace("_", " "));
      node.appendChild(element("p", "aside", block.aside)).prepend(kind, " ");
      continue;
    }
    node.dir = directionOf(record.sentences.slice(block.first, block.stop).join(""));
    if (block.speaker && block.speaker !== speaker) {
      node.appendChild(element("p", "speaker")).append(element("bdi", "", shortened(block.speaker)));
    }
    speaker = block.speaker;
    if (block.level) node.style.setProperty("--level", block.level);
    for (let index = block.first; index < block.stop; index++) node.append(sentences[index]);
    if (block.kind === "heading" && !rows.has(block.first)) {
      node.setAttribute("role", "heading");
      node.setAttribute("aria-level", Math.min((block.level ?? 1) + 1, 6));
    }
  }
  byId("text").replaceChildren(text);
  return rows;
}

function drawMarks({ record, words }, { status, marks }, rows) {
  const marked = new Set(marks);
  for (const row of byId("text").querySelectorAll("[aria-checked=true]")) {
    if (!marked.has(Number(row.dataset.index))) row.setAttribute("aria-checked", "false");
  }
  const picks = document.createDocumentFragment();
  for (const index of marks) {
    rows.get(index).setAttribute("aria-checked", "true");
    const pick = element("button", "", record.sentences[index]);
    pick.dataset.index = index;
    pick.tabIndex = -1; // a key goes from mark to mark, and Tab should reach Confirm at once
    picks.appendChild(element("li", "")).append(pick);
  }
  byId("picks").replaceChildren(picks);
  const length = marks.reduce((sum, index) => sum + words[index], 0);
  byId("size").textContent = `${counted(marks.length, "sentence")}, ${counted(length, "word")}`;
  statusTag(byId("status"), status);
}

function drawOverview(work) {
  const confirmed = work.placesWith("confirmed");
  const left = work.placesWith("open", "changed").length;
  const asSuggested = confirmed.filter((place) => work.isAsSuggested(place)).length;
  byId("outcome").textContent = left ? `${counted(left, "document")} to go` : "That was the last one";
  byId("tally").textContent =
    `${confirmed.length} confirmed, ${work.placesWith("skipped").length} skipped.` +
    (asSuggested ? ` In ${asSuggested} you kept the model's picks as they were.` : "");
  const items = work.documents.map(({ record, markable }, place) => {
    const button = element("button", "");
    button.dataset.place = place;
    button.append(
      element("span", "number", String(place + 1)),
      element("span", "name", shortened(record.query ?? record.title ?? record.sentences[markable[0]])),
      statusTag(element("span", ""), work.entries[place].status),
    );
    const item = element("li", "");
    item.append(button);
    return item;
  });
  byId("list").replaceChildren(...items);
}

