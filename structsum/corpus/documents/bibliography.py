"""Recognize the headings around a paper's bibliography, which is no part of its prose."""

import re

_NUMBER = r"(?:[\dIVX]{1,4}\.?\s*)?"
_OPENING = re.compile(
    _NUMBER + r"(?:references?(?: cited| list)?|bibliography|works cited|literature cited"
    r"|literatur(?:verzeichnis)?|références(?: bibliographiques)?|bibliographie|refer[eê]ncias"
    r"|bibliograf[ií]a|(?:список )?литератур[аы]|参考文献|참고문헌):?",
    re.IGNORECASE,
)
_APPENDIX = re.compile(r"(?:[A-Z]\.? )?(?i:appendi(?:x|ces)|annexe?|anhang|chapter)\b.{0,80}")
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
_CHARACTERS_PER_YEAR = 600  # at most: an entry has about 200, and nearly always a year


def bibliography(texts: list[str], is_heading: list[bool]) -> set[int]:
    """The positions of the lines or blocks that are in a bibliography.

    One runs from its heading to the next heading or appendix. It must be full of years, so that a
    section of a manual or of a job application that is called "References" stays.
    """
    found: set[int] = set()
    opening = None
    for position, text in enumerate([*texts, "Appendix"]):
        opens = _OPENING.fullmatch(text)
        if opening is not None and (opens or _APPENDIX.fullmatch(text) or is_heading[position]):
            entries = " ".join(texts[opening + 1 : position])
            if len(_YEAR.findall(entries)) * _CHARACTERS_PER_YEAR >= len(entries):
                found.update(range(opening, position))
            opening = None
        if opens:
            opening = position
    return found
