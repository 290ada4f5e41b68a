"""Find where a page's article starts and ends, from where its prose is thickest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, takewhile
from math import prod

from structsum.core.blocks import CAPTION, HEADING, ITEM, PARAGRAPH
from structsum.corpus.documents.prose import ends_sentence, is_prose
from structsum.corpus.documents.web.elements import Element, PageBlock
from structsum.corpus.documents.web.hints import COMMENTS, LANDMARK, Box

# These were set by hand, on the benchmark's pages at even positions.
MOST_LINKED = 0.7  # of a block's characters; with more, it only leads elsewhere
_DISCOUNTS = {COMMENTS: 0.03, LANDMARK: 0.1, CAPTION: 0.1}  # of the prose in such a box
_OTHER_DISCOUNT = 0.3
_ABOVE_HEADLINE = 0.3
_NOT_PROSE = 0.1  # the weight of a character that is in no sentence
_LINK_COST = 15  # characters of prose that a block of links outweighs
_LEAST_GAIN = 0.15  # of the prose so far, for a wider element to be taken
_LEAST_GAIN_PAST_HEADLINE = 0.6  # once the headline's element is taken, there is seldom more
_MOST_ABOVE_HEADLINE = 0.1  # of the core's prose; with more, that block is only a subheading
_COMMENTS_HEADING = re.compile(
    r"(?:\d+ |readers?'? )?(?:comments?|responses|replies)(?: \(\d+\)| (?:to|on) [“\"].*)?"
    r"|leave a (?:comment|reply)",
    re.IGNORECASE,
)


def find_core(
    blocks: list[PageBlock], boxes: list[tuple[Box, ...]], headline: int | None
) -> Element | None:
    """The element that most directly holds the most prose, if the page has any text but links."""
    scores: dict[Element, float] = defaultdict(float)
    for at, (block, around) in enumerate(zip(blocks, boxes, strict=True)):
        if at == headline or not (score := _weight(block)):
            continue
        hints = {box.hint for box in around if not box.element.holds(headline)}
        score *= prod(_DISCOUNTS.get(hint, _OTHER_DISCOUNT) for hint in sorted(hints))
        if headline is not None and at < headline:
            score *= _ABOVE_HEADLINE
        # Comments are many, and would add up in the list that holds them.
        fractions = (1,) if COMMENTS in hints else (1, 0.5)
        for fraction, element in zip(fractions, _containers(block), strict=False):
            scores[element] += fraction * score
    return max(scores, key=scores.__getitem__, default=None)


def is_above_article(
    blocks: list[PageBlock], boxes: list[tuple[Box, ...]], headline: int, core: Element
) -> bool:
    """Whether a block may be the article's headline: next to none of its prose comes earlier."""
    inside = blocks[core.first : core.stop]
    above = [blocks[at] for at in range(core.first, headline) if not boxes[at]]
    if any(each.element.parent is core and ends_sentence(each.text) for each in above):
        return False
    return sum(map(_weight, above)) <= _MOST_ABOVE_HEADLINE * sum(map(_weight, inside))


def find_extent(
    blocks: list[PageBlock], boxes: list[tuple[Box, ...]], headline: int | None, core: Element
) -> range:
    """Widen the core to each element around it that adds enough prose, and little else."""
    gains = list(_gains(blocks, boxes))
    total = list(accumulate(gains, initial=0.0))
    floor, ceiling = headline or 0, _start_of_comments(blocks, core)
    if not any(boxes) and min(gains) > 0:  # no furniture at all, as in a record's text
        return range(floor, ceiling)
    first, stop = max(floor, core.first), core.stop
    prose = sum(map(_weight, blocks[first:stop]))
    parts = _parts(core, blocks, gains)
    least = _LEAST_GAIN
    for element in core.lineage():
        start, end = max(floor, element.first), min(ceiling, element.stop)
        if (gain := total[first] - total[start]) > least * prose:
            first, prose = start, prose + gain
        if (gain := total[end] - total[stop]) > least * prose:
            stop, prose = end, prose + gain
        for part in parts:
            if start <= part.first and part.stop <= end:
                first, stop = min(first, part.first), max(stop, part.stop)
        if element.holds(headline):
            if element.tag in ("article", "main"):
                break
            if all(each.tag != "article" for each in element.lineage()):
                least, parts = _LEAST_GAIN_PAST_HEADLINE, set()
    while headline is None and first and gains[first - 1] > 0 and is_sentence(blocks[first - 1]):
        first -= 1  # no headline marks the start, so the prose just above is the opening
    return range(first, stop)


def is_sentence(block: PageBlock) -> bool:
    """Whether a block is a paragraph of one or more whole sentences."""
    return block.kind == PARAGRAPH and ends_sentence(block.text) and is_prose(block.text)


def _weight(block: PageBlock) -> float:
    if block.linked > MOST_LINKED:
        return 0
    length = len(block.text) * (1 - block.linked)
    if block.kind in (PARAGRAPH, ITEM) and (ends_sentence(block.text) or is_prose(block.text)):
        return length
    return length * _NOT_PROSE


def _containers(block: PageBlock) -> Iterator[Element]:
    """The elements around a block, but for those that only wrap the one before."""
    size = 1
    for element in block.element.lineage():
        if element.stop - element.first > size or element.parent is None:
            size = element.stop - element.first
            yield element


def _gains(blocks: list[PageBlock], boxes: list[tuple[Box, ...]]) -> Iterator[float]:
    """What each block speaks for or against an element that holds it."""
    teasers = _teasers([each for each, around in zip(blocks, boxes, strict=True) if not around])
    for block, around in zip(blocks, boxes, strict=True):
        if around or block in teasers:
            yield 0
        else:
            yield -_LINK_COST if block.linked > MOST_LINKED else _weight(block)


def _teasers(blocks: list[PageBlock]) -> set[PageBlock]:
    """The paragraphs that describe other pages. Each follows a link, and there are more like it."""
    shapes: dict[PageBlock, tuple[tuple[str, ...], ...]] = {}
    link = None
    for block in blocks:
        if block.linked > MOST_LINKED:
            if block.kind == HEADING or (block.linked == 1 and block.text.count(" ") > 3):
                link = block
        elif link and is_prose(block.text):
            shapes[block], link = (likeness(link.element), likeness(block.element)), None
        elif block.kind == HEADING:
            link = None
    counts = Counter(shapes.values())
    return {block for block, shape in shapes.items() if counts[shape] > 1}


def _start_of_comments(blocks: list[PageBlock], core: Element) -> int:
    for at in range(core.stop, len(blocks)):
        if blocks[at].kind == HEADING and _COMMENTS_HEADING.fullmatch(blocks[at].text):
            return at
    return len(blocks)


def _parts(core: Element, blocks: list[PageBlock], gains: list[float]) -> set[Element]:
    """The elements with prose that go with the core, however little they add.

    They are those of its class, into which pictures and adverts cut an article; the paragraphs,
    lists and corrections beside it; and the sections like one that holds it.
    """
    classes = core.attributes.get("class")
    sections = {
        (each.parent, likeness(each)) for each in core.lineage() if _is_section(each, blocks)
    }
    parts, seen = set(), set(core.lineage())
    for block, gain in zip(blocks, gains, strict=True):
        if gain <= 0 or not is_prose(block.text):
            continue
        for element in takewhile(lambda each: each not in seen, block.element.lineage()):
            seen.add(element)
            if (
                (classes and element.attributes.get("class") == classes)
                or (element.parent is core.parent and _is_text(element))
                or (
                    (element.parent, likeness(element)) in sections and _is_section(element, blocks)
                )
            ):
                parts.add(element)
    return parts


def _is_text(element: Element) -> bool:
    names = element.attributes.get("class") or ""
    return element.tag in ("p", "ul", "ol", "dl", "blockquote") or "correction" in names.lower()


def _is_section(element: Element, blocks: list[PageBlock]) -> bool:
    is_marked = element.tag == "section" or "class" in element.attributes
    return is_marked and blocks[element.first].kind == HEADING


def likeness(element: Element) -> tuple[str, ...]:
    """What like elements share: the tag and the first class."""
    return element.tag, *(element.attributes.get("class") or "").split()[:1]
