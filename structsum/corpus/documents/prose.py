"""Tell prose from a label, a value or code, by its words and stops."""

import re

_STOPS = tuple(".!?…。！？؟।")
_CLOSERS = "\"'“”’»«」』)] ⁰¹²³⁴⁵⁶⁷⁸⁹"
_SENTENCE_END = re.compile(rf"[{''.join(_STOPS)}][{re.escape(_CLOSERS)}]*?(?:\s|$)|[。！？]")
_INITIAL = re.compile(r"\b([A-Z])\.(?= )")  # its stop ends no sentence
_PLAIN_WORD = re.compile(r"(?<!\S)[\"'“‘(]?[^\W\d_]+(?:['’-][^\W\d_]+)*[,.;:!?\"'”’)]*(?!\S)")
_SHORTEST_SENTENCE = 4  # words
_SHORTEST_UNFINISHED = 6  # words in small letters, of a remark that has no full stop
_LONGEST_VALUE = 150  # characters
_PLAIN_FRACTION = 0.85  # of the words


def ends_sentence(text: str) -> bool:
    """Whether a text ends as a sentence does."""
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def is_prose(text: str) -> bool:
    """Whether a text holds a sentence, as against a label or a value."""
    if len(text) > _LONGEST_VALUE:
        return True
    is_long = text.count(" ") + 1 >= _SHORTEST_SENTENCE or "。" in text
    return is_long and bool(_SENTENCE_END.search(text))


def reads_as_prose(text: str) -> bool:
    """Whether a cell or a line is a sentence or, as in minutes, one that lacks its stop."""
    small_words = sum(word[0].isalpha() and not word[0].isupper() for word in text.split())
    return small_words >= _SHORTEST_UNFINISHED or is_prose(_INITIAL.sub(r"\1", text))


def is_long_prose(text: str) -> bool:
    """Whether a text has sentences and is too long for a heading, whatever its markup."""
    return len(text) > _LONGEST_VALUE and bool(_SENTENCE_END.search(text))


def is_plain_sentences(text: str) -> bool:
    """Whether a text has sentences of ordinary words, as code has not."""
    words = len(text.split())
    if words < _SHORTEST_SENTENCE or not _SENTENCE_END.search(text):
        return False
    return len(_PLAIN_WORD.findall(text)) >= _PLAIN_FRACTION * words
