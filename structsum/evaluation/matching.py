"""The kernels of ROUGE: what a candidate and a reference have in common.

Words and n-grams are numbered from 0, so that an array can count them. Each row of `pairs` holds
the numbers of two texts: a candidate, then a reference.
"""

import numpy as np

from structsum.kernels.compiled import allocating_kernel, inner

# A table of more cells than this is traced in strips.
TABLE_CELLS = 1 << 22
_BITS = 64
_NO_BITS, _LOWEST_BIT, _ALL_BITS = np.array([0, 1, 2**_BITS - 1], np.uint64)


@allocating_kernel
def count_shared(
    ngrams: np.ndarray, starts: np.ndarray, ends: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """Count the n-grams of each reference that its candidate has too, none used twice.

    Args:
        ngrams: (n-grams,) those of all texts, end to end.
        starts: (texts,) where each text's n-grams start.
        ends: (texts,) where they end.
        pairs: (pairs, 2) the texts to compare.

    Returns:
        (pairs,) the counts.
    """
    shared = np.zeros(len(pairs))
    unused = np.zeros(len(ngrams))
    for pair in range(len(pairs)):
        candidate, reference = pairs[pair, 0], pairs[pair, 1]
        for at in range(starts[candidate], ends[candidate]):
            unused[ngrams[at]] += 1
        for at in range(starts[reference], ends[reference]):
            if unused[ngrams[at]] > 0:
                unused[ngrams[at]] -= 1
                shared[pair] += 1
        for at in range(starts[candidate], ends[candidate]):
            unused[ngrams[at]] = 0
    return shared


@allocating_kernel
def count_in_order(
    words: np.ndarray,
    sentences: np.ndarray,
    texts: np.ndarray,
    pairs: np.ndarray,
    worth: np.ndarray,
    table_cells: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Match each reference with its candidate by weighted longest common subsequences.

    Args:
        words: (words,) those of all texts, end to end.
        sentences: (sentences + 1,) offsets into `words`.
        texts: (texts + 1,) offsets into `sentences`.
        pairs: (pairs, 2) the texts to compare.
        worth: (longest sentence + 1,) what a run of so many matched words is worth.
        table_cells: A larger table than this is traced in strips.

    Returns:
        Two arrays of (pairs,): how many of the reference's words are in the union of the
        subsequences, and the worth of their runs.
    """
    hits, run_worth = np.zeros(len(pairs)), np.zeros(len(pairs))
    unused, matched = np.zeros(len(words)), np.zeros(len(words))
    is_unweighted = worth[-1] == len(worth) - 1
    places, carries = np.zeros(len(words), np.uint64), np.zeros(len(words), np.uint64)
    level = np.empty(table_cells // _BITS + len(words), np.uint64)
    for pair in range(len(pairs)):
        candidate, reference = pairs[pair, 0], pairs[pair, 1]
        candidate_words = words[sentences[texts[candidate]] : sentences[texts[candidate + 1]]]
        for word in candidate_words:
            unused[word] += 1
        for theirs in range(texts[reference], texts[reference + 1]):
            sentence = words[sentences[theirs] : sentences[theirs + 1]]
            for at in range(len(sentence)):
                matched[at] = 0
            for ours in range(texts[candidate], texts[candidate + 1]):
                other = words[sentences[ours] : sentences[ours + 1]]
                if is_unweighted and len(sentence) * len(other) <= table_cells:
                    _fill_bits(sentence, other, places, carries, level)
                    _trace_bits(sentence, other, level, matched)
                else:
                    _mark_subsequence(sentence, other, worth, table_cells, matched)
            sentence_hits, sentence_worth = _clip(sentence, matched, unused, worth)
            hits[pair] += sentence_hits
            run_worth[pair] += sentence_worth
        for word in candidate_words:
            unused[word] = 0
    return hits, run_worth


@inner
def _clip(
    sentence: np.ndarray, matched: np.ndarray, unused: np.ndarray, worth: np.ndarray
) -> tuple[int, float]:
    """Count the matches that the candidate still has words for, and the worth of their runs."""
    hits, run, run_worth = 0, 0, 0.0
    for at in range(len(sentence)):
        if matched[at] and unused[sentence[at]] > 0:
            unused[sentence[at]] -= 1
            hits += 1
            run += 1
            # As in ROUGE-1.5.5, a run whose last word was clipped carries on into the next run.
            if at + 1 == len(sentence) or not matched[at + 1]:
                run_worth += worth[run]
                run = 0
    return hits, run_worth


@inner
def _fill_bits(
    reference: np.ndarray,
    candidate: np.ndarray,
    places: np.ndarray,
    carries: np.ndarray,
    level: np.ndarray,
) -> None:
    """The table of an unweighted subsequence, 64 rows at a time (Crochemore et al., 2001).

    Args:
        reference: (rows,) words.
        candidate: (columns,) words.
        places: (words,) zeros, in which each word's rows of a strip are noted for a while.
        carries: (columns,) a buffer for what each addition carries into the next strip.
        level: (strips × columns,) gets a bit for each cell that equals the one above it.
    """
    columns = len(candidate)
    for top in range(0, len(reference), _BITS):
        strip = reference[top : top + _BITS]
        for row in range(len(strip)):
            places[strip[row]] |= _LOWEST_BIT << np.uint64(row)
        bits = _ALL_BITS
        for column in range(columns):
            rising = bits & places[candidate[column]]
            total = bits + rising + (carries[column] if top else _NO_BITS)
            carries[column] = (rising | (bits & ~total)) >> np.uint64(_BITS - 1)
            bits = level[top // _BITS * columns + column] = total | (bits ^ rising)
        for word in strip:
            places[word] = 0


@inner
def _trace_bits(
    reference: np.ndarray, candidate: np.ndarray, level: np.ndarray, matched: np.ndarray
) -> None:
    """Mark the words that `_mark_subsequence` would, from the table of `_fill_bits`."""
    row, column = len(reference) - 1, len(candidate) - 1
    while row >= 0 and column >= 0:
        bits = level[row // _BITS * len(candidate) + column]
        if reference[row] == candidate[column]:
            matched[row] = 1
            row, column = row - 1, column - 1
        elif bits >> np.uint64(row % _BITS) & _LOWEST_BIT:
            row -= 1
        else:
            column -= 1


@allocating_kernel
def _mark_subsequence(
    reference: np.ndarray,
    candidate: np.ndarray,
    worth: np.ndarray,
    table_cells: int,
    matched: np.ndarray,
) -> None:
    """Mark the words of `reference` that lie on its heaviest common subsequence with `candidate`.

    The usual table has a row for each reference word. Only the row above each strip of it is kept,
    and the strip is filled again when the trace back gets there, so memory grows with the square
    root of the rows. Hirschberg's method needs less, but breaks ties unlike other ROUGE scorers.
    """
    row, column = len(reference), len(candidate)
    height = max(table_cells // (column + 1), 4 * int(row**0.5), 1)
    strips = row // height + 1
    totals, runs = np.zeros((strips, column + 1)), np.zeros((strips, column + 1))
    from_above = np.zeros((min(height, row), column + 1), np.bool_)
    for strip in range(1, strips):
        for at in range(column + 1):
            totals[strip, at], runs[strip, at] = totals[strip - 1, at], runs[strip - 1, at]
        rows = reference[(strip - 1) * height : strip * height]
        _fill(rows, candidate, worth, totals[strip], runs[strip], from_above)
    for strip in range(strips - 1, -1, -1):
        top = strip * height
        _fill(reference[top:row], candidate[:column], worth, totals[strip], runs[strip], from_above)
        while row > top and column > 0:
            if reference[row - 1] == candidate[column - 1]:
                row, column = row - 1, column - 1
                matched[row] = 1
            elif from_above[row - 1 - top, column]:
                row -= 1
            else:
                column -= 1
        row = top


@inner
def _fill(
    reference: np.ndarray,
    candidate: np.ndarray,
    worth: np.ndarray,
    totals: np.ndarray,
    runs: np.ndarray,
    from_above: np.ndarray,
) -> None:
    """Carry one row of the table (best totals, and the runs that end there) down a strip."""
    for row in range(len(reference)):
        word = reference[row]
        total, diagonal, diagonal_run = 0.0, 0.0, 0.0
        for column in range(1, len(candidate) + 1):
            above, above_run = totals[column], runs[column]
            if word == candidate[column - 1]:
                total = diagonal + worth[int(diagonal_run) + 1] - worth[int(diagonal_run)]
                runs[column] = diagonal_run + 1
            else:
                from_above[row, column] = above >= total
                total = above if above > total else total
                runs[column] = 0
            totals[column] = total
            diagonal, diagonal_run = above, above_run
