"""Join lines into turns of speech, and cut those that have no punctuation at their pauses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from structsum.core.blocks import CAPTION, PARAGRAPH
from structsum.corpus.documents.subtitles.speakers import PAUSE, STOP, Utterance
from structsum.corpus.parsed import Passage

# Chinese and Japanese put no space between lines, and a character takes as long as three letters.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_REST_OF_A_WORD = re.compile(r"(?!(and|or|und|oder) )[a-zß-ÿа-я]")  # not in "pre- and post-war"
_LETTERS_PER_SECOND = 15  # about 160 words a minute
_LETTERS_PER_STOP = 300  # a file with fewer stops than this has no punctuation
_LONGEST_SILENCE = 10.0  # seconds that a sentence may be left unfinished
_BREATH = 0.8  # seconds of silence that end a sentence, where no stop does
_SHORTEST_PIECE, _LONGEST_PIECE = 40, 200  # letters; about 8 and 40 words


class _Phrase(NamedTuple):
    """Words that have one time."""

    text: str
    start: float
    end: float  # at the latest

    @property
    def letters(self) -> int:
        return len(self.text) + 1 + 2 * len(_UNSPACED.findall(self.text))


@dataclass
class _Turn:
    speaker: str | None
    kind: str
    phrases: list[_Phrase] = field(default_factory=list)

    @property
    def is_finished(self) -> bool:
        return bool(STOP.search(self.phrases[-1].text))


def passages(utterances: list[Utterance]) -> Iterator[Passage]:
    """A run of passages for each turn, in which each passage has its time."""
    is_punctuated = _is_punctuated(utterances)
    for turn in _turns(utterances, is_punctuated):
        for piece in [turn.phrases] if is_punctuated else _pieces(turn.phrases):
            yield Passage(piece[0].text, turn.kind, speaker=turn.speaker, time=piece[0].start)
            for before, phrase in pairwise(piece):
                text = _between(before.text, phrase.text) + phrase.text
                yield Passage(
                    text, turn.kind, speaker=turn.speaker, time=phrase.start, continues=True
                )


def _between(before: str, after: str) -> str:
    is_unspaced = _UNSPACED.match(before[-1]) and _UNSPACED.match(after)
    is_one_word = re.search(r"\w-$", before[-2:]) and _REST_OF_A_WORD.match(after)
    return "" if is_unspaced or is_one_word else " "


def _is_punctuated(utterances: list[Utterance]) -> bool:
    words = [word.text for each in utterances for word in each.words]
    stops = sum(bool(STOP.search(word)) or "。" in word for word in words)
    return stops * _LETTERS_PER_STOP >= sum(map(len, words))


def _turns(utterances: list[Utterance], is_punctuated: bool) -> list[_Turn]:
    """A sentence stays whole over a sound, and over another speaker's "Yes" in the middle of it."""
    turns: list[_Turn] = []
    latest: dict[str | None, _Turn] = {}
    current = None
    for each in utterances:
        if each.is_sound:
            turns.append(_Turn(None, CAPTION, list(_phrases(each))))
            continue
        turn = None if each.opens_turn else latest.get(each.speaker)
        if turn:
            silence = each.words[0].time - turn.phrases[-1].end
            if not is_punctuated:
                goes_on = turn is current and silence < _BREATH
            elif turn.is_finished:
                goes_on = turn is current and turn is turns[-1] and silence < PAUSE
            elif turn is current:
                goes_on = silence < _LONGEST_SILENCE
            else:
                goes_on = each.speaker is not None and silence < _BREATH
        if not turn or not goes_on:
            turn = latest[each.speaker] = _Turn(each.speaker, PARAGRAPH)
            turns.append(turn)
        turn.phrases += _phrases(each)
        current = turn
    return turns


def _phrases(utterance: Utterance) -> Iterator[_Phrase]:
    for time, words in groupby(utterance.words, lambda word: word.time):
        yield _Phrase(" ".join(word.text for word in words), time, utterance.end)


def _pieces(phrases: list[_Phrase]) -> Iterator[list[_Phrase]]:
    """Stand-ins for sentences: each ends at a breath, or else at the longest pause in reach.

    Automatic captions stay on show through a silence, so it is judged from how soon the next
    words come.
    """
    ends = list(accumulate((phrase.letters for phrase in phrases), initial=0))
    pauses = [
        after.start - before.start - before.letters / _LETTERS_PER_SECOND
        for before, after in pairwise(phrases)
    ]
    first = 0
    while first < len(phrases):
        cuts, stop = [], first + 1
        while stop < len(phrases) and ends[stop] - ends[first] <= _LONGEST_PIECE:
            if min(ends[stop] - ends[first], ends[-1] - ends[stop]) >= _SHORTEST_PIECE:
                cuts.append(stop)
            stop += 1
        breaths = [cut for cut in cuts if pauses[cut - 1] >= _BREATH]
        if breaths:
            stop = breaths[0]
        elif cuts and ends[-1] - ends[first] > _LONGEST_PIECE:
            stop = max(cuts, key=lambda cut: pauses[cut - 1])
        yield phrases[first:stop]
        first = stop
