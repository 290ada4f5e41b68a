"""Measure the readers of web pages and PDF files: spoiled summaries, and files a second.

    python -m benchmarks.documents CORPORA [pages] [pdf] [speed] [--show]

CORPORA holds `pages` and `pdf`, each with `files/` and the known text of each file in
`bodies.jsonl.gz`. A summary is spoiled if less than half of one of its sentences is in the known
text, compared as runs of 15 letters and digits. A refused file or an empty summary counts too.

The readers' rules were tuned on the files at even positions in sorted order, counting from 0.
`--show` prints the sentences that spoil those, and none of the others.
"""

import argparse
import gzip
import json
import unicodedata
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import structsum
from benchmarks.commands import header, row
from benchmarks.speed.timing import seconds

RUN = 15
ERROR_PAGE = "W07-2018.pdf"  # it was downloaded in the place of a paper, and must be refused
MODELS = {"pages": "news", "pdf": "science"}
SECTIONS = (*MODELS, "speed")


class Verdict(NamedTuple):
    is_spoiled: bool
    text_kept: float  # the share of the known text that was read
    strays: list[str]  # the summary's sentences that are not in the known text


def runs(text: str) -> list[str]:
    plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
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
        row(name, *map(_count, (verdicts[::2], verdicts[1::2], verdicts)), f"{kept:.0%}")
        if show and not options:
            for path, verdict in list(zip(texts, verdicts, strict=True))[::2]:
                for stray in verdict.strays:
                    print(f"    {path.name}: {stray!r}")
    if (folder / "files" / ERROR_PAGE).exists():
        print(f"\n{ERROR_PAGE}:", *judge(folder / "files" / ERROR_PAGE, "", model).strays)


def _count(verdicts: list[Verdict]) -> str:
    count = sum(verdict.is_spoiled for verdict in verdicts)
    return f"{count} of {len(verdicts)} ({count / len(verdicts):.1%})"


def speed(corpora: Path) -> None:
    """The reader waits while its parser's process works, so the two use one core between them."""
    header("Reading", "Files", "Files a second, best of 3")
    for name in MODELS:
        paths = list(known_texts(corpora / name))
        best = min(seconds(partial(list, structsum.read(paths))) for _ in range(3))
        row(name, len(paths), f"{len(paths) / best:.1f}")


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
        else:
            spoiled(args.corpora / section, args.show)


if __name__ == "__main__":
    main()
