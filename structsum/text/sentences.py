"""Split texts into sentences.

Each step marks more places to cut, within the pieces that the step before left. No step can
repeat a character, only the last drops any (datelines), and none looks beyond its own text.
"""

import numpy as np

from structsum.kernels.compiled import inner, kernel
from structsum.text.characters import IDEOGRAPH, SPACE, Characters
from structsum.text.datelines import without_datelines
from structsum.text.lines import cut_blocks, cut_lines
from structsum.text.normalizing import Normalized, normalize
from structsum.text.punctuation import CLAUSE_MARK, kind_at, role_at
from structsum.text.spans import Spans
from structsum.text.stops import cut_sentences

LONGEST_SENTENCE = 150  # words; a longer run is cut into pieces
PIECE = 40  # words
_LEEWAY = 20  # words by which a piece may be longer or shorter, to end with a clause


def sentence_spans(characters: Characters, keep_datelines: bool = False) -> Spans:
    """Find the sentences of each text, whatever kind of block they are in.

    Args:
        characters: The texts, in any language and any Unicode form.
        keep_datelines: Whether a dateline stays in the sentence that it opens. In a reference
            summary every word counts, so it must.

    Returns:
        Spans in `characters`. Every visible character outside a dateline is in exactly one.
    """
    normal = normalize(characters)
    splitter = Splitter(normal.characters)
    splitter.unwrapped(splitter.lines())
    spans = splitter.sentences()
    if not keep_datelines:
        spans = without_datelines(normal.characters, spans)
    return in_original(normal, spans, characters)


def in_original(normal: Normalized, spans: Spans, characters: Characters) -> Spans:
    """Spans of the normal form, as spans of the texts that it was made from."""
    if normal.characters is characters:
        return spans
    starts, ends = normal.original_starts(spans.starts), normal.original_ends(spans.ends)
    return Spans(spans.offsets, starts, ends)


class Splitter:
    """Cuts texts in normal form ever finer: call `lines`, `unwrapped` and `sentences` in turn."""

    def __init__(self, text: Characters) -> None:
        self._text = text
        self._cuts = np.zeros((2, len(text.codes) + 1), np.bool_)  # between lines, and for good
        self._bounds = np.empty((2, len(text.codes)), np.int64)

    def cut_at(self, positions: np.ndarray) -> None:
        """Let nothing that is found from now on run across these positions."""
        self._cuts[:, positions] = True

    def lines(self) -> Spans:
        """The lines that are not blank."""
        return self._pieces(_find_lines(self._text, self._cuts, self._bounds))

    def unwrapped(self, lines: Spans) -> Spans:
        """Paragraphs, headings and items: the lines, joined where they only wrap."""
        return self._pieces(_find_blocks(self._text, lines, self._cuts[1], self._bounds))

    def sentences(self) -> Spans:
        """The sentences between the cuts."""
        return self._pieces(_find_sentences(self._text, self._cuts[1], self._bounds))

    def _pieces(self, count: int) -> Spans:
        starts, ends = self._bounds[0, :count].copy(), self._bounds[1, :count].copy()
        return Spans(starts.searchsorted(self._text.offsets), starts, ends)


@kernel
def _find_lines(text: Characters, cuts: np.ndarray, bounds: np.ndarray) -> int:
    for offset in text.offsets:
        cuts[0, offset] = cuts[1, offset] = True
    cut_lines(text, cuts[0])
    return _find_pieces(text, cuts[0], bounds[0], bounds[1])


@kernel
def _find_blocks(text: Characters, lines: Spans, cuts: np.ndarray, bounds: np.ndarray) -> int:
    for string in range(len(lines.offsets) - 1):
        first, stop = lines.offsets[string], lines.offsets[string + 1]
        cut_blocks(text, lines.starts[first:stop], lines.ends[first:stop], cuts)
    count = start = 0
    for line in range(len(lines.starts)):  # a block ends where a line does, so no need to search
        if cuts[lines.ends[line]]:
            bounds[0, count], bounds[1, count] = lines.starts[start], lines.ends[line]
            count, start = count + 1, line + 1
    return count


@kernel
def _find_sentences(text: Characters, cuts: np.ndarray, bounds: np.ndarray) -> int:
    starts, ends = bounds[0], bounds[1]
    count = _find_pieces(text, cuts, starts, ends)
    cut_sentences(text, starts[:count], ends[:count], cuts)
    count = _find_pieces(text, cuts, starts, ends)
    if _cut_long_runs(text, starts[:count], ends[:count], cuts):
        count = _find_pieces(text, cuts, starts, ends)
    return count


@inner
def _find_pieces(text: Characters, cuts: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> int:
    """Note what lies between the cuts, without white space around it. Returns how many."""
    count = start = 0
    while start < len(text.codes):
        cut = start + 1
        while not cuts[np.uint64(cut)]:
            cut += 1
        end = cut
        while start < end and kind_at(text, start) & SPACE:
            start += 1
        while start < end and kind_at(text, end - 1) & SPACE:
            end -= 1
        starts[count], ends[count] = start, end
        count += start < end
        start = cut
    return count


@inner
def _cut_long_runs(
    text: Characters, starts: np.ndarray, ends: np.ndarray, cuts: np.ndarray
) -> bool:
    """Cut each sentence of over LONGEST_SENTENCE words, and tell whether there was one."""
    found = False
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        words, position = end - start, start + 1  # at most, and lowered until it is few enough
        while words > LONGEST_SENTENCE and position < end:
            words -= not _starts_word(text, position)
            position += 1
        if words <= LONGEST_SENTENCE:
            continue
        found = True
        while words > PIECE + _LEEWAY:
            start, taken = _end_of_piece(text, start, min(PIECE + _LEEWAY, words - _LEEWAY))
            cuts[start] = True
            words -= taken
    return found


@inner
def _end_of_piece(text: Characters, position: int, most: int) -> tuple[int, int]:
    """Where to cut, and after how many words: at the clause mark nearest to PIECE, or at PIECE."""
    best = best_words = 0
    best_miss = _LEEWAY + 2
    for words in range(1, most + 1):
        position += 1
        while not _starts_word(text, position):
            position += 1
        last = position - 1
        while kind_at(text, last) & SPACE:
            last -= 1
        miss = abs(words - PIECE)
        if not role_at(text, last) & CLAUSE_MARK:
            miss += _LEEWAY + 1
        if miss < best_miss:
            best, best_words, best_miss = position, words, miss
    return best, best_words


@inner
def _starts_word(text: Characters, position: int) -> bool:
    kind, before = kind_at(text, position), kind_at(text, position - 1)
    return (kind & IDEOGRAPH != 0) | ((before & SPACE != 0) & (kind & SPACE == 0))
