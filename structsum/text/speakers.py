"""Find the turns of a transcript that is plain text: "Ann: …", or "[00:12] Ann: …".

Forms, minutes and lists of myths have labels of the same shape, and there the label is part of what
is said. So a text is a transcript only if most of it is turns, and its speakers take several.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import kernel
from structsum.text.characters import Characters, decode
from structsum.text.punctuation import COLONS
from structsum.text.spans import Spans

_FEWEST_TURNS = 3  # by two speakers, of whom one speaks again
_LONGEST_LABEL = 64  # characters, with its time

_TIME = r"[\[(]?((?:\d{1,2}:)?\d{1,2}:\d\d(?:\.\d+)?)[\])]?"
_NAME = r"[^\W\d_][\w.'’-]*(?:[ \t][\w.'’-]+){0,3}?(?: \([^\W\d_][^()\n]{0,30}\))?"
_LABEL = re.compile(rf"(?:{_TIME}[ \t]+)?({_NAME})(?:[ \t]+{_TIME})?(?: ?:[ \t]+|：[ \t]*)(?=\S)")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n|\r[ \t]*\r(?!\n)|\u2029")
_PARTICLES = frozenset(("de", "del", "der", "di", "du", "la", "van", "von", "of", "the"))
# Words that label a statement or a field. A label that holds one names no speaker.
_NO_SPEAKERS = """
    note notes warning caution danger important attention notice update updated correction error
    info debug tip hint example summary abstract background method methods result results
    conclusion conclusions step part chapter section article item todo action actions decision
    decisions issue problem cause solution fix workaround risk impact mitigation status owner due
    deadline priority myth fact facts claim verdict true false wrong right correct incorrect rumor
    rumour reality do don't dont never always avoid pro pros con cons good bad before after old new
    expected actual input output added removed changed fixed approved rejected denied accepted
    cancelled canceled yes no name title date time place location address phone email subject from
    to cc sent re price cost total type description reference source photo figure table read watch
    related opinion day week month year question answer
    falsch richtig mythos fakt hinweis achtung faux vrai mythe remarque falso verdadero mito nota
    миф факт
"""
NO_SPEAKER = frozenset(_NO_SPEAKERS.split())


class Turn(NamedTuple):
    """What one speaker says, up to the next label or blank line."""

    label_start: int
    start: int
    end: int
    speaker: str
    time: float | None


def find_turns(text: Characters, lines: Spans, is_plain: np.ndarray) -> list[Turn]:
    """The turns of those texts that are transcripts, in order.

    Args:
        text: The texts, in normal form.
        lines: Their lines that are not blank.
        is_plain: (texts,) which to look at.
    """
    may_be_labelled = np.empty(len(lines.starts), np.bool_)
    candidates = np.empty(len(is_plain), np.int64)
    count = _find_candidates(text, lines, is_plain, may_be_labelled, candidates)
    turns: list[Turn] = []
    for string in candidates[:count].tolist():
        own = slice(*lines.offsets[string : string + 2])
        origin, end = text.offsets[string : string + 2].tolist()
        starts = lines.starts[own][may_be_labelled[own]] - origin
        found = list(_turns(decode(text.codes[origin:end]), starts.tolist(), origin))
        if _is_transcript(found, end - origin):
            turns += found
    return turns


@kernel
def _find_candidates(
    text: Characters,
    lines: Spans,
    is_plain: np.ndarray,
    may_be_labelled: np.ndarray,
    out: np.ndarray,
) -> int:
    """Mark the lines with an early colon, and list the texts that have enough of them."""
    count = 0
    for string in range(len(is_plain)):
        marked = 0
        for line in range(lines.offsets[string], lines.offsets[string + 1]):
            start, has_colon = lines.starts[line], False
            for position in range(start, min(start + _LONGEST_LABEL, lines.ends[line])):
                has_colon |= text.codes[position] in COLONS
            may_be_labelled[line] = has_colon
            marked += has_colon
        out[count] = string
        count += is_plain[string] and marked >= _FEWEST_TURNS
    return count


def _turns(text: str, line_starts: list[int], origin: int) -> Iterator[Turn]:
    matches = (_LABEL.match(text, start, start + _LONGEST_LABEL) for start in line_starts)
    labels = [label for label in matches if label and _is_capitalized(label[2])]
    stops = [label.start() for label in labels[1:]] + [len(text)]
    names = {name for name in {label[2] for label in labels} if _may_speak(name)}
    for label, stop in zip(labels, stops, strict=False):
        if label[2] in names:
            gap = _BLANK_LINE.search(text, label.end(), stop)
            bounds = label.start(), label.end(), gap.start() if gap else stop
            start, middle, end = (origin + bound for bound in bounds)
            yield Turn(start, middle, end, label[2], _seconds(label[1] or label[3]))


def _is_capitalized(name: str) -> bool:
    words = name.partition("(")[0].split()
    return not any(word[0].islower() and word not in _PARTICLES for word in words)


def _may_speak(name: str) -> bool:
    return NO_SPEAKER.isdisjoint(name.lower().replace("’", "'").split())


def _seconds(time: str | None) -> float | None:
    if time is None:
        return None
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))


def _is_transcript(turns: list[Turn], length: int) -> bool:
    changes = Counter(b.speaker for a, b in pairwise(turns) if a.speaker != b.speaker)
    changes.update(turn.speaker for turn in turns[:1])
    # In a glossary or a form nearly every label is new.
    takes_turns = len(changes) > 1 and 4 * len(changes) <= 3 * changes.total()
    return takes_turns and 2 * sum(turn.end - turn.label_start for turn in turns) > length
