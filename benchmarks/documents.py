"""Measure the readers of web pages and PDF files: what they spoil or cut short, and their speed.

    python -m benchmarks.documents CORPORA [pages] [pdf] [articles] [speed] [--show]

CORPORA holds `pages`, `pdf` and `articles`, each with `files/` and the known text of each file in
`bodies.jsonl.gz`. A summary is spoiled if less than half of one of its sentences is in the known
text, compared as runs of 15 letters and digits. A refused file or an empty summary counts too. A
page is cut short if under nine tenths of its known paragraphs, by length, are read unbroken.

The readers' rules were tuned on the files at even positions in sorted order, counting from 0.
`--show` prints what goes wrong in those, and in none of the others.
"""

import argparse
import gzip
import json
import unicodedata
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import structsum
from benchmarks.commands import header, row
from benchmarks.speed.timing import best_of
from structsum.core.blocks import QUOTABLE_KINDS

RUN = 15
ERROR_PAGE = "W07-2018.pdf"  # it was downloaded in the place of a paper, and must be refused
MODELS = {"pages": "news", "pdf": "science"}
SECTIONS = (*MODELS, "articles", "speed")
WHOLE_ENOUGH = 0.9


class Verdict(NamedTuple):
    is_spoiled: bool
    text_kept: float  # the share of the known text that was read
    strays: list[str]  # the summary's sentences that are not in the known text


def letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def runs(text: str) -> list[str]:
    plain = letters_and_digits(text)
    return [plain[start : start + RUN] for start in range(max(1, len(plain) - RUN + 1))]


def share_found(text: str, within: str) -> float:
    wanted, known = runs(text), runs(within)
    if len(wanted[0]) < RUN:
        return float(any(wanted[0] in run for run in known))
    return mean(map(set(known).__contains__, wanted))


def judge(path: Path, known: str, model: structsum.Model, **options: bool) -> Verdict:
    rejects: list[structsum.Reject] = []
    documents = list(structsum.read(path, on_reject=rejects.append, **options))
    if rejects:
        return Verdict(True, 0, [rejects[0].message])
    sentences = [sentence.text for sentence in model.summarize(documents[0]).sentences]
    strays = [sentence for sentence in sentences if share_found(sentence, known) < 0.5]
    return Verdict(bool(strays) or not sentences, share_found(known, documents[0].text), strays)


def known_texts(folder: Path) -> dict[Path, str]:
    with gzip.open(folder / "bodies.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = {folder / "files" / each["file"]: each["text"] for each in map(json.loads, lines)}
    return {path: texts[path] for path in sorted(texts) if path.name != ERROR_PAGE}


def spoiled(folder: Path, show: bool) -> None:
    model, texts = structsum.load(MODELS[folder.name]), known_texts(folder)
    readings = {folder.name: {}}
    if folder.name == "pages":
        readings["pages, --whole-page"] = {"whole_page": True}
    header("Spoiled, refused or empty", "Even (tuned on)", "Odd", "All", "Known text that is read")
    for name, options in readings.items():
        verdicts = [judge(path, known, model, **options) for path, known in texts.items()]
        kept = mean(verdict.text_kept for verdict in verdicts)
        row(name, *_counts([verdict.is_spoiled for verdict in verdicts]), f"{kept:.0%}")
        if show and not options:
            for path, verdict in list(zip(texts, verdicts, strict=True))[::2]:
                for stray in verdict.strays:
                    print(f"    {path.name}: {stray!r}")
    if (folder / "files" / ERROR_PAGE).exists():
        print(f"\n{ERROR_PAGE}:", *judge(folder / "files" / ERROR_PAGE, "", model).strays)


def cut_short(folder: Path, show: bool) -> None:
    """Each page is judged twice: by its text, and by the blocks of it that may be quoted."""
    header("Cut short", "Even (tuned on)", "Odd", "All")
    documents = {known: next(structsum.read(path)) for path, known in known_texts(folder).items()}
    for name, text_of in {"The text": attrgetter("text"), "What may be quoted": _quotable}.items():
        verdicts = []
        for position, (known, document) in enumerate(documents.items()):
            read = letters_and_digits(text_of(document))
            paragraphs = {each: letters_and_digits(each) for each in known.splitlines()}
            lost = [each for each, plain in paragraphs.items() if plain not in read]
            lost_length = sum(len(paragraphs[each]) for each in lost)
            verdicts.append(lost_length > (1 - WHOLE_ENOUGH) * sum(map(len, paragraphs.values())))
            if show and verdicts[-1] and position % 2 == 0:
                print(f"    {document.id} lacks {len(lost)}, such as {lost[0][:200]!r}")
        row(name, *_counts(verdicts))


def _quotable(document: structsum.Document) -> str:
    blocks = (block for block in document.blocks if block.kind in QUOTABLE_KINDS)
    return " ".join(document.text[block.start : block.end] for block in blocks)


def _counts(faults: list[bool]) -> list[str]:
    return [f"{sum(some)} of {len(some)}" for some in (faults[::2], faults[1::2], faults)]


def speed(corpora: Path) -> None:
    """The reader waits while its parser's process works, so the two use one core between them."""
    header("Reading, best of 3", "Files a second", "Rival", "Its files a second", "Ratio")
    rivals = {"pages": ("trafilatura.extract", _extract), "pdf": ("pypdfium2's text", _raw_text)}
    for name, (rival, read_with_rival) in rivals.items():
        paths = list(known_texts(corpora / name))
        work = {name: partial(_read, paths), rival: partial(read_with_rival, paths)}
        ours, theirs = (len(paths) / best for best in best_of(3, work).values())
        row(name, f"{ours:.1f}", rival, f"{theirs:.1f}", f"{ours / theirs:.2f}×")


def _read(paths: list[Path]) -> None:
    list(structsum.read(paths, on_reject=lambda reject: None))


def _extract(paths: list[Path]) -> None:
    import trafilatura

    for path in paths:
        content = path.read_bytes()
        trafilatura.extract(gzip.decompress(content) if path.suffix == ".gz" else content)


def _raw_text(paths: list[Path]) -> None:
    import pypdfium2

    for path in paths:
        with pypdfium2.PdfDocument(path) as document:
            for page in document:
                page.get_textpage().get_text_range()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    for section in args.sections or SECTIONS:
        if section == "speed":
            speed(args.corpora)
        elif section == "articles":
            cut_short(args.corpora / section, args.show)
        else:
            spoiled(args.corpora / section, args.show)


if __name__ == "__main__":
    main()
