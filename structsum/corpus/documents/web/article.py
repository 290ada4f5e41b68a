"""Choose which of a page's blocks are its article. Each is kept, labelled or left out whole."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice

from structsum.core.blocks import (
    CAPTION,
    CONTENTS,
    FRONT_MATTER,
    HEADING,
    ITEM,
    PARAGRAPH,
    QUOTABLE_KINDS,
)
from structsum.corpus.documents.prose import is_prose
from structsum.corpus.documents.web.credits import is_sign_off, label_closing, label_opening
from structsum.corpus.documents.web.elements import Element, PageBlock
from structsum.corpus.documents.web.extent import (
    MOST_LINKED,
    find_core,
    find_extent,
    is_above_article,
    is_sentence,
    likeness,
)
from structsum.corpus.documents.web.hints import COMMENTS, LANDMARK, WIDGET, Box, boxes_around
from structsum.corpus.documents.web.styles import INLINE

_LONGEST_LABELLED = 1000  # characters of prose in one byline, credit or caption
_MOST_LINKED_PROSE = 0.2
_MOSTLY = 0.8
_AMID = 3  # paragraphs on each side
_LINK_LABEL = re.compile(r"\W*(?:[\w'’]+\s){0,3}[\w'’]+\s?[:|»>]\W*")  # such as "Read more:"
_POINTING = re.compile(r"(?i)\b(?:also|listen|more|next|previous(?:ly)?|read|related|see|watch)\b")
_FURNITURE_LABEL = re.compile(
    r"\W*(?:advert(?:isement)?s?|sponsored(?: content| links)?|(?:story|article) continues below.*"
    r"|(?:related|more|recommended) (?:articles|coverage|news|posts|stories)|read (?:more|next)"
    r"|you (?:may|might) also like|share this(?: \w+)?|loading(?=[.…]))\W*",
    re.IGNORECASE,
)


def article(blocks: list[PageBlock], headline: int | None) -> list[PageBlock]:
    """The blocks of a page's article, with their kinds. A page of links alone has none.

    Args:
        blocks: All of the page's blocks. The kinds of those that are chosen may be changed.
        headline: The position of the block that shows the page's title.
    """
    boxes = boxes_around(blocks)
    core = find_core(blocks, boxes, headline)
    if core is None:
        return []
    boxes = _without_wrappers(boxes, core)
    if headline is not None and not is_above_article(blocks, boxes, headline, core):
        headline = None
    extent = find_extent(blocks, boxes, headline, core)
    chosen = list(_without_links(list(_labelled(blocks, boxes, headline, extent, core))))
    if headline is not None:
        label_opening(chosen)
    label_closing(chosen)
    return chosen


def _labelled(
    blocks: list[PageBlock],
    boxes: list[tuple[Box, ...]],
    headline: int | None,
    extent: range,
    core: Element,
) -> Iterator[PageBlock]:
    """The blocks from the headline to the article's end, but for those in boxes of furniture."""
    is_misnamed = cache(lambda box: _is_misnamed(box, blocks, extent, core))
    body = filter(_is_plain_prose, blocks[core.first : core.stop])
    usual = {"p", "li", *(block.element.tag for block in islice(body, 1))}
    title = None if headline is None else blocks[headline].text
    for at in range(extent.start if headline is None else headline, extent.stop):
        block = blocks[at]
        kind = _kind(block, [box.hint for box in boxes[at] if not is_misnamed(box)], headline, core)
        is_title = at == headline or (block.text == title and at <= extent.start + 1)
        is_above = kind in QUOTABLE_KINDS and at < extent.start
        if is_title or (is_above and _is_preamble(block, usual)):
            kind = FRONT_MATTER
        if kind is not None:
            block.relabel(kind)
            yield block


def _without_wrappers(boxes: list[tuple[Box, ...]], core: Element) -> list[tuple[Box, ...]]:
    """A box that holds the core, or is like one that does, is no box, whatever it is called."""
    wrappers = set(core.lineage())
    alike = {likeness(each) for each in wrappers if each.attributes.get("class")}

    @cache
    def others(around: tuple[Box, ...]) -> tuple[Box, ...]:
        return tuple(
            box
            for box in around
            if box.element not in wrappers and likeness(box.element) not in alike
        )

    return list(map(others, boxes))


def _is_misnamed(box: Box, blocks: list[PageBlock], extent: range, core: Element) -> bool:
    """Whether a box in the article is running prose, as a section called "share-price" may be."""
    element = box.element
    is_within = core.holds(element.first) or extent.start < element.first < extent.stop - 1
    if box.hint in (LANDMARK, COMMENTS) or not is_within:
        return False
    inside = blocks[element.first : element.stop]
    prose = sum(len(block.text) for block in inside if _is_plain_prose(block))
    if box.hint == CAPTION or (box.hint != WIDGET and not _is_amid_prose(element, blocks, core)):
        is_gallery = box.hint == CAPTION and len(element.node.css("img, li")) > 1
        return prose > _LONGEST_LABELLED and not is_gallery
    return (
        prose > _MOSTLY * sum(len(block.text) for block in inside)
        and element.node.css_first("form, input, button, iframe") is None
        and not any(is_sign_off(block.text) for block in inside)
    )


def _is_amid_prose(element: Element, blocks: list[PageBlock], core: Element) -> bool:
    """Whether an element is far from both ends of the core, where bylines and credits stand."""
    sides = blocks[core.first : element.first], blocks[element.stop : core.stop]
    return all(len(list(islice(filter(_is_plain_prose, side), _AMID))) == _AMID for side in sides)


def _is_plain_prose(block: PageBlock) -> bool:
    is_running = block.kind in (PARAGRAPH, ITEM) and is_prose(block.text)
    return is_running and block.linked < _MOST_LINKED_PROSE


def _kind(block: PageBlock, hints: list[str], headline: int | None, core: Element) -> str | None:
    """A block's kind in the article, or None for furniture."""
    if COMMENTS in hints or WIDGET in hints:
        return None
    if block.kind in (PARAGRAPH, HEADING) and _FURNITURE_LABEL.fullmatch(block.text):
        return None
    if LANDMARK in hints:  # within an article, prose in <aside> is a pull quote or a box of facts
        if block.kind in QUOTABLE_KINDS:
            return CAPTION if _is_plain_prose(block) else None
        return None if block.kind == CONTENTS else block.kind
    if block.kind not in QUOTABLE_KINDS:
        return block.kind
    if hints and hints[-1] != CAPTION:
        return hints[-1]
    for element in block.element.lineage():
        if element.first <= core.first and core.stop <= element.stop:
            break
        if element.tag == "blockquote":  # an embedded post is no caption
            return block.kind
        if element.tag in ("header", "hgroup") and element.holds(headline):
            return FRONT_MATTER
        if element.tag == "figure" and block.element.tag not in ("td", "li"):
            return CAPTION
    return CAPTION if hints else block.kind


def _is_preamble(block: PageBlock, usual: set[str]) -> bool:
    """Whether a block between the headline and the body is a byline, a standfirst or the like.

    Prose that is marked up as the body's is, with one of the `usual` tags, is its opening.
    """
    holder = next(each for each in block.element.lineage() if each.look is not INLINE)
    return not ((is_prose(block.text) or "\n" in block.text) and holder.tag in usual)


def _without_links(blocks: list[PageBlock]) -> Iterator[PageBlock]:
    """Leave out what only leads to other pages. A list is judged as a whole."""
    runs = [list(run) for _, run in groupby(blocks, lambda block: block.kind == ITEM or block)]
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        block = run[0]
        linked = sum(each.linked * len(each.text) for each in run)
        if block.kind == ITEM:
            if linked <= MOST_LINKED * sum(len(each.text) for each in run):
                yield from run
            else:
                yield from (each for each in run if _is_plain_prose(each) or _is_statement(each))
        elif block.kind == HEADING and following and _is_plain_prose(following[0]):
            if not _is_pointer(block):
                yield block
        elif not _leads_away(block):
            yield block


def _leads_away(block: PageBlock) -> bool:
    if block.kind not in (PARAGRAPH, HEADING):
        return block.linked > _MOSTLY and block.kind not in (FRONT_MATTER, CONTENTS)
    return _is_pointer(block) or (block.linked > MOST_LINKED and not is_sentence(block))


def _is_pointer(block: PageBlock) -> bool:
    """Whether a block is a label and a link to another page, as "Related: …" is."""
    label = _LINK_LABEL.match(block.text) if block.linked else None
    if label is None or block.linked < 0.9 * (1 - label.end() / len(block.text)):
        return False
    return bool(_POINTING.search(label[0])) or not _is_statement(block)


def _is_statement(block: PageBlock) -> bool:
    """Whether a block has a full stop and small letters, as another page's headline has not."""
    text = block.text.rstrip("\"'”’")
    is_title_case = all(word[0].isupper() for word in text.split())
    has_stop = text.endswith((".", "。")) and not text.endswith("...")
    return has_stop and not is_title_case and is_prose(text)
