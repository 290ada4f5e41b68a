"""Who says each line: by its voice tag, or by the "Name:" that opens it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from structsum.corpus.documents.subtitles.cues import Cue, Line, Word

PAUSE = 2.0  # seconds of silence that end a paragraph
STOP = re.compile(r"[.!?…。！？؟।][\"'”’»)\]」]*$")

_TURN_MARK = re.compile(r">>+|[-–—](?=\s|[^\W\d]|[\"“¿¡\[(])")
_LABEL = re.compile(r"\[([^\]]{1,60})\]:(?: |$)|([^:：!?\[]{1,60})(?::(?: |$)|：)")
_NUMBERED_SPEAKER = re.compile(r"\[(speaker[ _]?\d+)\] ", re.I)
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "la", "le", "van", "von"}
_SOUND = re.compile(r"\[[^\[\]]{1,60}\]|\(\S+( \S+){0,2}\)|[♪♫ ]+")
_LOST_WORDS = re.compile(r"inaudible|indistinct|unintelligible|crosstalk|__", re.I)
_LABELLED_FRACTION = 0.6  # of the cues; Zoom labels all but those that it cannot place


class Utterance(NamedTuple):
    """A line of a cue, without its label."""

    words: list[Word]
    end: float  # of its cue
    speaker: str | None
    opens_turn: bool  # whether a mark says that someone else speaks now
    is_sound: bool = False  # such as [Applause]


class _Opening(NamedTuple):
    """How a line starts. Lengths are in characters."""

    mark_length: int
    label: str | None
    length: int


def utterances(cues: list[Cue], not_names: frozenset[str]) -> Iterator[Utterance]:
    """Each line with its speaker. In doubt it has none, and keeps all its words.

    A label that opens with one of `not_names`, such as "myth" or "step", is part of what is said.
    """
    openings = [[_opening(line, not_names) for line in cue.lines] for cue in cues]
    names, labels_every_cue = _names(cues, openings)
    speaker, last, last_end = None, "", 0.0
    for cue, of_cue in zip(cues, openings, strict=True):
        if STOP.search(last) and (labels_every_cue or cue.start - last_end >= PAUSE):
            speaker = None
        is_dialogue = sum(each.mark_length > 0 for each in of_cue) > 1
        for line, opening in zip(cue.lines, of_cue, strict=True):
            label = opening.label if opening.label in names and not line.voice else None
            # A dash in the middle of a sentence is the speaker's own.
            is_marked = opening.mark_length > 0 and (
                is_dialogue or line.words[0].text[0] == ">" or not last[-1:].isalnum()
            )
            length = opening.length if label else opening.mark_length if is_marked else 0
            if line.voice or label or is_marked:
                speaker = line.voice or label
            if words := _without_start(line.words, length):
                is_sound = _is_sound(_text(words), bool(last) and not STOP.search(last))
                yield Utterance(words, cue.end, speaker, is_marked, is_sound)
                last = last if is_sound else words[-1].text
            else:
                last = ""  # the label stands on a line of its own
        last_end = cue.end


def _opening(line: Line, not_names: frozenset[str]) -> _Opening:
    text = _text(line.words)
    mark = _TURN_MARK.match(text)
    start = mark.end() + text.startswith(" ", mark.end()) if mark else 0
    if found := _NUMBERED_SPEAKER.match(text, start) or _LABEL.match(text, start):
        label = found[found.lastindex or 0].strip()
        if label.lower().replace("’", "'").partition(" ")[0] not in not_names:
            return _Opening(start, label, found.end())
    return _Opening(start, None, start)


def _names(cues: list[Cue], openings: list[list[_Opening]]) -> tuple[set[str], bool]:
    """The labels that are speakers' names, and whether the file names one in each cue."""
    if any(line.voice for cue in cues for line in cue.lines):
        return set(), True
    firsts = Counter(first.label for first, *_ in openings if first.label)
    if firsts.total() >= max(2, _LABELLED_FRACTION * len(cues)):
        # In a call people take any name, such as "ada's phone".
        is_call = max(firsts.values()) > 1
        return {
            label
            for label, count in firsts.items()
            if _is_name(label) or (is_call and (count > 1 or len(label.split()) <= 2))
        }, True
    labelled = [each for of_cue in openings for each in of_cue if each.label]
    counts = Counter(each.label for each in labelled if each.label and _is_name(each.label))
    marked = {each.label for each in labelled if each.mark_length}
    regulars = {name for name, count in counts.items() if count > 1}
    # One label alone may be a heading or a product, as in "NASA: the first fifty years".
    likely = {name for name in counts if name in regulars or name.isupper() or " " in name}
    return (likely if len(likely) > 1 else set()) | (counts.keys() & marked), False


def _is_name(label: str) -> bool:
    name = re.sub(r" ?\([^()]*\)$| \d\d?$", "", label).split()
    return 0 < len(name) <= 4 and all(
        word in _PARTICLES or (word[0].isalpha() and not word[0].islower()) for word in name
    )


def _is_sound(text: str, is_in_sentence: bool) -> bool:
    """In a sentence, "(not)" is spoken, and "[inaudible]" stands for what was."""
    is_speech = (text[0] == "(" and not text.isupper()) or _LOST_WORDS.search(text)
    return bool(_SOUND.fullmatch(text)) and not (is_in_sentence and is_speech)


def _text(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _without_start(words: list[Word], length: int) -> list[Word]:
    """The words that are left without the first `length` characters of their line."""
    for at, word in enumerate(words):
        if length < len(word.text):
            return [word._replace(text=word.text[max(length, 0) :]), *words[at + 1 :]]
        length -= len(word.text) + 1
    return []
