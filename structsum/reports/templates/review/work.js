// What the person has done, and its copy in the browser's storage. Documents are known by their
// place, since ids may repeat. Each has an entry of its own, so two tabs lose nothing of each
// other's. An entry holds no text, since other local files may be able to read it.

const STATUS_NAMES = {
  open: "To do",
  changed: "Changed, not confirmed",
  confirmed: "Confirmed",
  skipped: "Skipped",
};

class Work {
  // `onStorage` is told whether all the work is stored, after each try.
  constructor({ name, documents }, onStorage) {
    this.documents = documents;
    this.prefix = `structsum-review:${name}:`;
    this.onStorage = onStorage;
    this.unstored = new Map();
    this.entries = documents.map((_, place) => this.storedEntry(place));
  }

  read(key) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + key));
    } catch {
      return null; // if storage is forbidden, the first `write` says so
    }
  }

  write(key, value) {
    this.unstored.set(key, value);
    try {
      for (const [each, waiting] of this.unstored) {
        localStorage.setItem(this.prefix + each, JSON.stringify(waiting));
        this.unstored.delete(each);
      }
    } catch {
      // What is left in `unstored` is tried again with the next change.
    }
    this.onStorage(this.unstored.size === 0);
  }

  storedEntry(place) {
    const { markable, suggested } = this.documents[place];
    const entry = this.read(place);
    if (Object.hasOwn(STATUS_NAMES, entry?.status) && Array.isArray(entry.marks)) {
      const allowed = new Set(markable);
      if (entry.marks.every((index) => allowed.has(index))) return entry;
    }
    return { status: "open", marks: suggested };
  }

  // Take in what another tab stored under a key. Returns the document's place, if it is one of ours.
  refresh(key) {
    const place = key.startsWith(this.prefix) ? Number(key.slice(this.prefix.length)) : NaN;
    if (!this.documents[place]) return undefined;
    this.entries[place] = this.storedEntry(place);
    return place;
  }

  set(place, status, marks = this.entries[place].marks) {
    this.entries[place] = { status, marks: [...marks].sort((a, b) => a - b) };
    this.write(place, this.entries[place]);
  }

  placesWith(...statuses) {
    return [...this.entries.keys()].filter((place) => statuses.includes(this.entries[place].status));
  }

  isAsSuggested(place) {
    return String(this.entries[place].marks) === String(this.documents[place].suggested);
  }

  // The lines of extracts.jsonl. Marks that nobody confirmed may be the model's, and stay out.
  extracts() {
    return this.placesWith("confirmed").map((place) => {
      const record = { ...this.documents[place].record, extract: this.entries[place].marks };
      // Some readers of lines take these three for the end of one.
      return JSON.stringify(record).replace(/[\x85\u2028\u2029]/g, escaped) + "\n";
    });
  }
}

