"""Walk a page's tree once, and give each visible block with its words and its element."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from structsum.core.folding import folded
from structsum.corpus.documents.superscripts import subscript, superscript
from structsum.corpus.documents.symbols import INVISIBLE
from structsum.corpus.documents.web.elements import Element, PageBlock, renumber
from structsum.corpus.documents.web.mathml import formula
from structsum.corpus.documents.web.styles import (
    BLOCK,
    HIDDEN,
    INLINE,
    LOWERED,
    PREFORMATTED,
    RAISED,
    Styles,
    look_of,
)

_BREAK = "\0"  # stands for <br>; the parser leaves none in a page's text
_BLANK_LINE = re.compile(r"\n{2,}")
_SHOWING_VALUES = ("input", "select", "svg")  # after other words, theirs are part of the sentence
_TYPED = ("", "text", "number", "date", "time", "email", "tel", "url")
_CONTROLS = ("button", "label")
_PICTURED_TEXT = re.compile(r"emoji|smiley|\b(?:la)?tex\b|\bmath\b|equation|formula|drop-?cap")
_MOST_FAINT = 2  # times the other text; more awaits a script, or lies on a background not known
_NOTE_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]|\(?(?:\d{1,3}|[a-z*†‡])\)?|[,;–\s-])++")
_NOTE_LINK = re.compile(r"noteref|footnote-?ref|footnote-anchor|footnote-back|backlink|headerlink")


def walk(tree: LexborHTMLParser) -> list[PageBlock]:
    """Every visible block of a page in order, each still a paragraph."""
    if tree.body is None:
        return []
    styles = Styles(tree)
    first = _Walk(tree.body, styles, reads_faint=False)
    blocks = first.blocks()
    if first.faint > _MOST_FAINT * sum(len(each.text) * (1 - each.linked) for each in blocks):
        blocks = _Walk(tree.body, styles, reads_faint=True).blocks()
    renumber(blocks)
    return blocks


class _Walk:
    """The state of a walk. It keeps its own stack, since a page may be deeper than Python's."""

    def __init__(self, body: LexborNode, styles: Styles, reads_faint: bool) -> None:
        self._styles, self._reads_faint = styles, reads_faint
        paint = styles.page
        for node in (body.parent or body, body):
            paint = styles.paint("body", styles.of(node, node.attributes), paint)
        self._body = Element(body, "body", {}, None, BLOCK, paint)
        self.faint = 0  # characters that were left out for their colour, size or opacity
        self._blocks: list[PageBlock] = []
        # Of the block that is being gathered:
        self._pieces: list[str] = []
        self._holder: Element | None = None
        self._length = self._linked = 0
        self._is_after_break = False
        self._shifted_from: dict[Element, int] = {}  # where each open <sup> or <sub> starts

    def blocks(self) -> list[PageBlock]:
        element: Element | None = self._body
        node = self._body.node.first_child
        while element is not None:
            if node is None:
                self._close(element)
                node, element = element.node.next, element.parent
            elif node.is_text_node:
                text = node.text_content or ""
                if self._holder or not text.isspace():  # most text is only the source's indents
                    self._add(text, element)
                node = node.next
            elif node.is_element_node and (child := self._open(node, element)):
                node, element = node.first_child, child
            else:
                node = node.next
        return self._blocks

    def _open(self, node: LexborNode, parent: Element) -> Element | None:
        """Enter an element, unless there is nothing more to read in it."""
        tag, attributes = node.tag or "", node.attributes
        style = self._styles.of(node, attributes)
        look = look_of(tag, attributes, style)
        if tag in _SHOWING_VALUES and self._holder and look_of("span", attributes, style) != HIDDEN:
            self._add(_value_shown(node), parent)
            return None
        if look is HIDDEN:
            if text := _hidden_formula(node, tag):
                self._add(text, parent)
            return None
        if tag == "br":
            if self._is_after_break:
                self._end_block()
            self._pieces.append(_BREAK)
            self._is_after_break = True
            return None
        if tag == "img":
            if _PICTURED_TEXT.search(attributes.get("class") or "") and not _repeats_formula(node):
                self._add(attributes.get("alt") or "", parent)
            return None
        if "aria-hidden" in attributes and look is INLINE and _repeats_formula(node):
            return None
        if (look is RAISED or tag == "a") and _is_note_mark(node, look, attributes):
            return None
        if look is BLOCK or look is PREFORMATTED:
            self._end_block()
        paint = self._styles.paint(tag, style, parent.paint)
        element = Element(node, tag, attributes, parent, look, paint)
        element.is_link = (
            parent.is_link or tag in _CONTROLS or (tag == "a" and "href" in attributes)
        )
        element.keeps_lines = parent.keeps_lines or look is PREFORMATTED
        if tag == "math":
            self._add(formula(node).strip(), element)
            element.is_open = False
            return None
        if look is RAISED or look is LOWERED:
            self._shifted_from[element] = len(self._pieces)
        elif tag == "q":
            self._add("“", element)
        return element

    def _close(self, element: Element) -> None:
        if element.look is BLOCK or element.look is PREFORMATTED:
            self._end_block()
        elif element in self._shifted_from:
            start = self._shifted_from.pop(element)
            shift = superscript if element.look is RAISED else subscript
            lines = "".join(self._pieces[start:]).split(_BREAK)
            self._pieces[start:] = [_BREAK.join(map(shift, lines))]
        elif element.tag == "q":
            self._add("”", element)
        element.is_open = False

    def _add(self, text: str, element: Element) -> None:
        if (paint := element.paint) is not self._styles.page:
            if not paint.is_faint:
                text = paint.drawn(text)
            elif not self._reads_faint:
                self.faint += len(text.strip())
                text = " "
        self._pieces.append(text.replace("\n", _BREAK) if element.keeps_lines else text)
        if length := len(text.strip()):
            self._length += length
            self._is_after_break = False
            if element.is_link:
                self._linked += length
            holder = self._holder or element
            while not holder.is_open and holder.parent:
                holder = holder.parent  # the nearest that is still open holds the new text too
            self._holder = holder

    def _end_block(self) -> None:
        if self._holder is not None:
            for text in _texts("".join(self._pieces)):
                if text:
                    self._blocks.append(PageBlock(text, self._holder, self._linked / self._length))
            self._holder = None
            self._length = self._linked = 0
        self._pieces.clear()
        self._shifted_from.clear()  # whole blocks are raised only to make them small


def _texts(gathered: str) -> list[str]:
    """The gathered text as it is shown: white space folded, and parted at blank lines."""
    if not gathered.isascii():
        gathered = INVISIBLE.sub("", gathered)
    if _BREAK not in gathered:
        return [folded(gathered)]
    return _BLANK_LINE.split("\n".join(map(folded, gathered.split(_BREAK))).strip())


def _is_note_mark(node: LexborNode, look: str, attributes: Mapping[str, str | None]) -> bool:
    """Whether this is a link to a note. It is no word, and after a figure it reads as a power."""
    if look is RAISED:
        leads_to_note = node.css_first('a[href*="#"]') is not None
    elif "#" not in (attributes.get("href") or ""):
        return False
    elif _NOTE_LINK.search(f"{attributes.get('class')} {attributes.get('role')}"):
        return not any(map(str.isalpha, node.text()[1:]))
    else:
        inner = node.first_child
        leads_to_note = inner is not None and inner.tag == "sup"
    return leads_to_note and bool(_NOTE_MARK.fullmatch(node.text()))


def _value_shown(node: LexborNode) -> str:
    """What a field of a form, or a drawing, shows."""
    if node.tag == "input":
        return node.attrs.sget("value") if node.attrs.sget("type").lower() in _TYPED else ""
    if node.tag == "svg":
        return " ".join(each.text() for each in node.css("text"))
    option = node.css_first("option[selected]") or node.css_first("option")
    return option.text() if option else ""


def _hidden_formula(node: LexborNode, tag: str) -> str:
    """A formula is often drawn as a picture or by a script, from a source that is hidden."""
    if tag == "script":
        is_source = node.attrs.sget("type").startswith("math/tex") and not _repeats_formula(node)
        return node.text() if is_source else ""
    source = _formula_in(node) if tag == "span" and _is_drawn(node.next) else None
    return formula(source).strip() if source else ""


def _is_drawn(node: LexborNode | None) -> bool:
    return node is not None and node.is_element_node and "aria-hidden" in node.attrs


def _repeats_formula(node: LexborNode) -> bool:
    """Whether this draws the formula that stands beside it as MathML."""
    return any(
        each and each.is_element_node and _formula_in(each) for each in (node.prev, node.next)
    )


def _formula_in(node: LexborNode) -> LexborNode | None:
    return node.css_first("math")
