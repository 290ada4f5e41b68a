"""Find a page's title, and the block that shows it."""

from selectolax.lexbor import LexborHTMLParser

from structsum.core.blocks import HEADING
from structsum.core.folding import folded
from structsum.corpus.documents.prose import is_prose
from structsum.corpus.documents.web.elements import PageBlock
from structsum.corpus.documents.web.passages import page_title

_SHORTEST_UNMARKED = 20  # characters of a headline that is not marked as a heading
_PLAIN_QUOTES = str.maketrans("‘’“”–—", "''\"\"--")


def find_headline(tree: LexborHTMLParser, blocks: list[PageBlock]) -> tuple[str | None, int | None]:
    """The title without the site's name, and the position of the block that is the headline."""
    shared = tree.css_first('meta[property="og:title"][content]')
    titles = [
        each for each in (shared and folded(shared.attrs.sget("content")), page_title(tree)) if each
    ]
    names = [_plain(title) for title in titles]
    longest = max(map(len, names), default=0)
    matches = [
        at
        for at, block in enumerate(blocks)
        if len(block.text) <= longest
        and (block.kind == HEADING or (len(block.text) >= _SHORTEST_UNMARKED and not block.linked))
        and any(_is_most_of(_plain(block.text), name) for name in names)
    ]
    if matches:
        # The site's own name may be a heading and in the title too, but it is the shorter part.
        at = max(matches, key=lambda at: _prominence(blocks[at]))
        return folded(blocks[at].text), at
    firsts = [
        at
        for at, block in enumerate(blocks)
        if _is_first_rank(block) and block.linked < 1 and not _is_aside(block)
    ]
    if not firsts:
        return next(iter(titles), None), None
    # The first may be the site's name, unless it has prose of its own.
    at, following = firsts[0], firsts[1:2]
    if following and not any(is_prose(block.text) for block in blocks[at + 1 : following[0]]):
        at = max(at, *following, key=lambda at: len(blocks[at].text))
    return next(iter(titles), folded(blocks[at].text)), at


def _prominence(block: PageBlock) -> tuple[bool, bool, bool, int]:
    return not _is_aside(block), _is_first_rank(block), block.kind == HEADING, len(block.text)


def _is_aside(block: PageBlock) -> bool:
    return any(each.tag in ("aside", "footer", "nav") for each in block.element.lineage())


def _is_first_rank(block: PageBlock) -> bool:
    return block.kind == HEADING and block.level == 1


def _plain(text: str) -> str:
    return folded(text).translate(_PLAIN_QUOTES).casefold()


def _is_most_of(part: str, whole: str) -> bool:
    return part in whole and 5 * len(part) > 2 * len(whole)
