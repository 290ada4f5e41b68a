"""A file's cues, without their markup, and with each word once."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import webvtt
from webvtt.models import Timestamp

from structsum.core.folding import folded
from structsum.corpus.documents.superscripts import subscript, superscript
from structsum.corpus.limits import damaged
from structsum.corpus.markup import unescaped
from structsum.corpus.streams import wrong_format

_TIME = r"(?:\d{1,6}:)?[0-5]?\d:[0-5]?\d[.,]\d{1,3}"
_CUE_TIME = rf"{_TIME}|\d\d?:[0-5]\d:[0-5]\d"
_TIMING = re.compile(rf"({_CUE_TIME}) *--> *({_CUE_TIME})(?!\S)")
_BROKEN_TIMING = re.compile(r"\d+:\d\d:\d\d[.,]\d*$|\S{0,16}:\d\d\S{0,8} *--?>|\d\S* *--> *\d+:")
_CUT_IN_A_CUES_HEAD = re.compile(r"\n\n(?:\S+\n)?\d[\d:.,]*[- >]*\Z")
_NOT_A_CUE = re.compile(r"NOTE(\s|$)|(STYLE|REGION)$")
# Only the formats' own tags: "<inaudible>" and "x < 5" are text.
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?:[bcisu]|font|lang|ruby|rt|span)(?:[. ][^<>]*)?>|</v>|\{\\[^{}]*\}", re.I
)
_STRUCK = re.compile(r"<s>.{0,300}?</s>", re.I | re.S)
_SHIFTED = re.compile(r"<(su[bp])>([^<]+)</su[bp]>", re.I)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>")
_WORD_TIME = re.compile(rf"<({_TIME})>")
_LINE_BREAK = re.compile(r"<br */?>|\\N(?=\S)", re.I)
_DIRECTION_MARKS = "\u200e\u200f\ufeff"
_AT_ONCE = 0.5  # seconds within which a cue takes over from the one before
_ROLLING_FRACTION = 0.3  # of the cues; in YouTube's, nearly all repeat a line


class Word(NamedTuple):
    text: str
    time: float  # its cue's start, unless the file times each word


class Line(NamedTuple):
    words: list[Word]
    voice: str | None


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[Line]


def read_cues(text: str) -> list[Cue]:
    """The cues that say something, in order of time."""
    cues = []
    for caption in webvtt.from_string("\n".join(_as_webvtt(text))).captions:
        start, end = _seconds(caption.start), _seconds(caption.end)
        if lines := [line for line in _lines(caption.raw_text, start) if line.words]:
            cues.append(Cue(start, end, lines))
    # Not sorted if the times start again, as they do in recordings that were joined.
    if all(after.start > before.start / 2 - 60 for before, after in pairwise(cues)):
        cues.sort(key=lambda cue: cue.start)
    return _without_repeats(cues)


def _as_webvtt(text: str) -> Iterator[str]:
    """The lines of either format as strict WebVTT, since the parser drops all else in silence.

    Editors leave blank lines inside a cue, and none between two.
    """
    lines = [line.strip().lstrip("\ufeff") for line in re.split(r"\r{0,2}\n|\r", text.rstrip())]
    timings = [_TIMING.match(line) for line in lines]
    opening = [line for line in lines if line][:2]
    is_webvtt = bool(opening) and opening[0].startswith("WEBVTT")
    if opening and not is_webvtt and not any(map(_TIMING.match, opening)):
        raise wrong_format("SubRip or WebVTT subtitles", text[:1000].encode())
    if _CUT_IN_A_CUES_HEAD.search("\n".join(lines[-4:])):
        raise damaged("it ends in the middle of a cue's times")
    yield "WEBVTT"
    is_in_cue = False
    for at, (line, timing) in enumerate(zip(lines, timings, strict=True)):
        # YouTube opens a cue with a line that holds one space.
        opens_block = at < 2 or not (lines[at - 1] or timings[at - 2])
        is_before_times = at + 1 < len(lines) and timings[at + 1]
        if timing:
            times = (time.replace(",", ".") for time in timing.groups())
            yield "\n" + " --> ".join(time if "." in time else f"{time}.0" for time in times)
            is_in_cue = True
        elif _BROKEN_TIMING.match(line):
            raise damaged(f"line {at + 1} does not give a cue's start and end")
        elif is_before_times and (line.isdecimal() or (is_webvtt and not lines[at - 1])):
            continue  # the cue's number or name
        elif is_webvtt and opens_block and _NOT_A_CUE.match(line):
            is_in_cue = False
        elif line and is_in_cue:
            yield line.replace("-->", "--&gt;")


def _seconds(timestamp: str) -> float:
    return Timestamp.from_string(timestamp.replace(",", ".")).in_milliseconds() / 1000


def _shifted(found: re.Match[str]) -> str:
    return (superscript if found[1].lower() == "sup" else subscript)(found[2])


def _lines(payload: str, time: float) -> Iterator[Line]:
    """A cue's lines. One with two voices is two."""
    payload = _MARKUP.sub("", _STRUCK.sub("", _LINE_BREAK.sub("\n", payload)))
    payload = _SHIFTED.sub(_shifted, payload).replace("\\h", " ")
    first, *voiced = _VOICE.split(payload)
    for voice, said in zip([None, *voiced[::2]], [first, *voiced[1::2]], strict=True):
        name = folded(unescaped(voice or "")) or None
        for line in said.split("\n"):
            words = []
            for token in re.split(r"\s+", line):
                before, *timed = _WORD_TIME.split(token)
                if timed and not before:
                    time = _seconds(timed[0])
                visible = unescaped(before + "".join(timed[1::2])).strip(_DIRECTION_MARKS)
                words += [Word(word, time) for word in visible.split()]
                if timed:
                    time = _seconds(timed[-2])
            yield Line(words, name)


def _without_repeats(cues: list[Cue]) -> list[Cue]:
    """Automatic captions roll: each cue shows again the end of the one before.

    People repeat themselves too, so the whole file must show the habit.
    """
    repeats = [0, *(_repeated_words(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    pairs = list(zip(cues, repeats, strict=True))
    carried = sum(1 < count < sum(len(line.words) for line in cue.lines) for cue, count in pairs)
    if not carried or sum(map(bool, repeats)) < _ROLLING_FRACTION * len(cues):
        return cues
    return [rest for cue, count in pairs if (rest := _after(cue, count)).lines]


def _repeated_words(before: Cue, cue: Cue) -> int:
    """How many of a cue's first words are the last lines of the cue before."""
    if cue.start > before.end + _AT_ONCE:
        return 0
    words = _spoken(cue.lines)
    for first in range(len(before.lines))[-4:]:  # no screen shows more
        shown = _spoken(before.lines[first:])
        if words[: len(shown)] == shown:
            return len(shown)
    return 0


def _spoken(lines: list[Line]) -> list[tuple[str | None, str]]:
    return [(line.voice, word.text) for line in lines for word in line.words]


def _after(cue: Cue, count: int) -> Cue:
    lines = []
    for line in cue.lines:
        if count < len(line.words):
            lines.append(line._replace(words=line.words[max(count, 0) :]))
        count -= len(line.words)
    return cue._replace(lines=lines)
