"""Label the bylines above an article and the credits below it, where no markup tells them."""

import re

from structsum.core.blocks import (
    FRONT_MATTER,
    HEADING,
    ITEM,
    PARAGRAPH,
    QUOTABLE_KINDS,
    SIGNATURE,
)
from structsum.corpus.documents.prose import ends_sentence, is_prose
from structsum.corpus.documents.web.elements import PageBlock

_SIGN_OFF = re.compile(
    r"^\W*(?:(?:(?:additional )?reporting|editing|photos?|images?) (?:by|courtesy|credits?)\b"
    r"(?! (?-i:[a-z]+ [a-z]+ [a-z]+ [a-z]).*\.$)"  # "Reporting by the auditor found that …"
    r"|(?:this \w+ (?:was )?)?(?:originally|first) (?:published|appeared) (?:at|on|in|by)\b"
    r"|(?:copyright )?©|copyright\W+\d{4}|follow (?:us|me|@|.* on (?:twitter|facebook|instagram))"
    r"|subscribe (?:to|for)\b|sign up (?:to|for)\b.*\b(?:our|newsletters?|here|inbox|free)\b)"
    r"|\bcontributed (?:to this (?:report|story|article)(?! of)|reporting)"
    r"|(?:^|[.,!?] |please )\W*click here\b|\bclick here\W*$"
    r"|\b(?:subscrib\w+|sign(?:ing)? up|get|join)\b.*\bour (?:\w+ )?newsletter"
    r"|\ball rights reserved|^(?:\S+\s+){0,6}https?://\S+\w$",
    re.IGNORECASE,
)
_LONGEST_SIGN_OFF = 300  # characters
_LONGEST_BYLINE = 100
_MOST_AT_AN_END = 5  # blocks; more short lines than these are a poem or a list


def is_sign_off(text: str) -> bool:
    """Whether a text is a credit or an appeal, if it stands at an article's end or in a box."""
    return len(text) <= _LONGEST_SIGN_OFF and bool(_SIGN_OFF.search(text))


def label_opening(blocks: list[PageBlock]) -> None:
    """Label the few short lines above the first sentence: a byline, a date, a section's name."""
    lines = []
    for block in blocks:
        if block.kind == SIGNATURE or (block.kind == PARAGRAPH and _is_short_line(block.text)):
            lines.append(block)
        elif block.kind in (PARAGRAPH, ITEM):
            if block.kind == PARAGRAPH and len(lines) <= _MOST_AT_AN_END:
                for line in lines:
                    line.relabel(FRONT_MATTER)
            return


def label_closing(blocks: list[PageBlock]) -> None:
    """Label the credits below the last sentence, and the headings of what was left out there."""
    body = [block for block in blocks if block.kind in QUOTABLE_KINDS][1:]
    for block in reversed(body[-_MOST_AT_AN_END:]):
        if is_sign_off(block.text) or (block.kind == HEADING and _heads_nothing(block, blocks)):
            block.relabel(SIGNATURE)
        elif block.kind == ITEM or is_prose(block.text):
            return


def _heads_nothing(heading: PageBlock, blocks: list[PageBlock]) -> bool:
    return all(block.kind == SIGNATURE for block in blocks[blocks.index(heading) + 1 :])


def _is_short_line(text: str) -> bool:
    is_unfinished = text.endswith((",", ":")) or "\n" in text  # a greeting, or verse
    return len(text) <= _LONGEST_BYLINE and not ends_sentence(text) and not is_unfinished
