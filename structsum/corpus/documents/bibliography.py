"""Find a document's bibliography, by its heading and by the shape of its entries."""

import re

_NUMBER = r"(?:[\dIVX]{1,4}\.?\s*)?"
_OPENING = re.compile(
    _NUMBER + r"(?:reference|(?:references(?: cited)?|reference list|bibliography|works cited"
    r"|literature cited|literatur(?:verzeichnis)?|références(?: bibliographiques)?|bibliographie"
    r"|refer[eê]ncias|bibliograf[ií]a|(?:список )?литератур[аы]|参考文献|참고문헌)\s?[:：]?)",
    re.IGNORECASE,
)
_APPENDIX = re.compile(r"(?:[A-Z]\.? )?(?i:appendi(?:x|ces)|annexe?|anhang|chapter)\b.{0,80}")
# A citation sets its year off with punctuation, "Reed (1998)" or "Canal Press, 1998.", and a
# sentence seldom does: "in May 1998." A comma after a day is a date's: "May 4, 1998."
_CITED_YEAR = re.compile(
    r"(?:[(（.;，]|(?<![a-z] \d)(?<![a-z] \d\d),)\s?(?:1[89]|20)\d\d[a-z]?\s?(?:[).,;:(），．]|$)"
)
_PUNCTUATION = re.compile(r"[.,;:()，．]")
_WORDS_OF_A_SENTENCE = 8  # the fewest that tell one from a part of an entry
_WORDS_PER_MARK = 6  # an entry has a mark of punctuation every 3 or so, and prose every 9
_CHARACTERS_PER_YEAR = 800  # at most: an entry has about 200, and nearly always a year


def bibliography(texts: list[str], is_heading: list[bool]) -> set[int]:
    """The positions of the blocks that are in a bibliography, with its heading.

    One runs from its heading to the next heading or appendix, or to the prose after its last
    entry. It must be made of citations, so a letter's "Reference:" opens none, and nor does a
    section of a manual or of a job application that is called "References".

    Args:
        texts: The text of each block of a document.
        is_heading: Whether each is a heading.
    """
    found: set[int] = set()
    opening = None
    for position, text in enumerate([*texts, "Appendix"]):
        opens = _OPENING.fullmatch(text)
        if opening is not None and (opens or _APPENDIX.fullmatch(text) or is_heading[position]):
            if count := _count_entries(texts[opening + 1 : position]):
                found.update(range(opening, opening + 1 + count))
            opening = None
        if opens:
            opening = position
    return found


def _count_entries(texts: list[str]) -> int:
    """How many of the blocks under a heading, from the first on, are a list of citations."""
    years = [len(_CITED_YEAR.findall(text)) for text in texts]
    last = max((at for at, count in enumerate(years) if count), default=len(texts))
    stop = next((at for at in range(last + 1, len(texts)) if _is_prose(texts[at])), len(texts))
    length = sum(map(len, texts[:stop]))
    in_prose = sum(len(text) for text in texts[:stop] if _is_prose(text))
    is_cited = sum(years) * _CHARACTERS_PER_YEAR >= length and in_prose < length / 2
    return stop if is_cited else 0


def _is_prose(text: str) -> bool:
    words = text.count(" ") + 1
    marks = len(_PUNCTUATION.findall(text))
    return words >= _WORDS_OF_A_SENTENCE and words > _WORDS_PER_MARK * marks
