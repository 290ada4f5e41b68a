"""A tiny CORPORA folder for the benchmarks, with the real one's layout and model-written text."""

import gzip
import random
from itertools import product

from benchmarks.documents import ERROR_PAGE
from tests.support.corpus_files import html, json_lines, pdf, save

SIZES = {"train": 16, "validation": 12, "test": 12}
SENTENCES = 14  # a document must be longer than every budget

WHO = ("The council", "Ada Quill", "The ferry crew", "A local baker", "Tom Reed", "She", "They")
DID = ("repaired", "inspected", "painted", "sold", "measured", "closed", "photographed")
WHAT = ("an old bridge", "a harbour wall", "two fishing boats", "a grain store", "the clock tower")
WHERE = ("in Denby", "near the river Arle", "behind the market", "on the north quay")
WHEN = ("on Monday", "before winter", "after a long storm", "in 1998", "early last week")
NEWS = ("Officials announced that", "The mayor confirmed that")

# By corpus: its words, what stands between two of them, and what ends a sentence.
FOREIGN = {
    "dewiki": ("Haus Wald Kind Stadt Fluss Dorf Garten Zug baut sieht alte neue der und", " ", "."),
    "orangesum": ("maison forêt enfant ville fleuve jardin train voit vieux neuf le et", " ", "."),
    "rusci": ("дом лес город река деревня сад поезд строит видит старый новый и на", " ", "."),
    "vcsum": ("房子 森林 孩子 城市 河流 村庄 花园 火车 建造 看见 我们 今天 的", "", "。"),
    "jawikinews": ("家が 森で 子供は 都市の 川を 村に 庭と 電車が 建てた 見た 今日", "", "。"),
}
AS_TEXT = ("cnn", "meetings", "qmsum", "neus", "bbc", "orangesum", "rusci", "vcsum", "jawikinews")
AS_SENTENCES = ("cnndm", "scisummnet", "dewiki", "ukabs")
WITH_EXTRACTS = ("aclsum", "bugs", "tweetsumm")


def write_corpora(folder):
    for corpus, (part, size) in product((*AS_TEXT, *AS_SENTENCES, *WITH_EXTRACTS), SIZES.items()):
        records = [_record(corpus, f"{corpus}-{part}-{n}", theme=n % 3) for n in range(size)]
        _write(folder / corpus / f"{part}.jsonl.gz", records)
    (folder / "cnndm/official-test.jsonl.gz").hardlink_to(folder / "cnndm/test.jsonl.gz")
    (folder / "bbc/train.jsonl.gz").rename(folder / "bbc/all.jsonl.gz")
    for part, size in SIZES.items():
        records = [_with_needs(f"needs-{part}-{n}", is_prose=n % 4 > 0) for n in range(size)]
        _write(folder / "needs" / f"{part}.jsonl.gz", records)
    _write(folder / "splitting/en.jsonl.gz", [_with_needs("splitting", is_prose=True)])
    _write_files(folder / "pages", ".html", html)
    _write_files(folder / "articles", ".html", html)
    _write_files(folder / "pdf", ".pdf", pdf)
    save(folder / "pdf/files" / ERROR_PAGE, html([{"text": "Not found."}]))
    return folder


def _write(path, records):
    save(path, gzip.compress(json_lines(records)))


def _sentence(corpus, chance, opening=None):
    if corpus in FOREIGN:
        words, space, stop = FOREIGN[corpus]
        return space.join(chance.choices(words.split(), k=12)).capitalize() + stop
    who = f"{opening} workers" if opening else chance.choice(WHO)
    return " ".join([who, *map(chance.choice, (DID, WHAT, WHERE, WHEN))]) + "."


def _story(corpus, seed):
    """Its sentences, and which of them give the news."""
    chance = random.Random(seed)
    openings = dict(zip(sorted(chance.sample(range(SENTENCES), len(NEWS))), NEWS, strict=True))
    return [_sentence(corpus, chance, openings.get(n)) for n in range(SENTENCES)], list(openings)


def _paragraphs(sentences):
    return "\n\n".join(" ".join(sentences[n : n + 3]) for n in range(0, len(sentences), 3))


def _record(corpus, name, theme):
    sentences, key = _story(corpus, name)
    record = {"id": name, "summaries": ["\n".join(sentences[n] for n in key)]}
    record |= {"text": _paragraphs(sentences)} if corpus in AS_TEXT else {"sentences": sentences}
    if corpus in WITH_EXTRACTS:
        record["extract"] = key
    if corpus in ("scisummnet", "aclsum"):
        record["title"] = "A survey of repairs in Denby"
    if corpus in ("neus", "bbc"):
        record["theme"] = f"theme {theme}"
    if corpus == "qmsum":
        record["query"] = "What did the mayor confirm?"
    return record


def _with_needs(name, is_prose):
    """A pronoun needs the sentence before it."""
    sentences, _ = _story("needs", name)
    needs = [
        [{"met_by": [n - 1]}] if n and each.startswith(("She ", "They ")) else []
        for n, each in enumerate(sentences)
    ]
    gold = {"gold_split": sentences, "is_prose": [is_prose] * SENTENCES, "needs": needs}
    return {"id": name, "text": _paragraphs(sentences), **gold}


def _write_files(folder, suffix, write):
    texts = {f"{n}{suffix}": _paragraphs(_story(folder.name, n)[0]) for n in range(2)}
    for name, text in texts.items():
        save(folder / "files" / name, write([{"text": text}]))
    _write(folder / "bodies.jsonl.gz", [{"file": n, "text": text} for n, text in texts.items()])
