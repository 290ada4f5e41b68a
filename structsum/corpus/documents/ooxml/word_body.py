"""Walk the body of a Word document, and give its paragraphs in order."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from structsum.core.blocks import BIBLIOGRAPHY, CODE, CONTENTS, FOOTNOTE, HEADING, PARAGRAPH
from structsum.corpus.documents.ooxml.drawing_text import graphic_passages
from structsum.corpus.documents.ooxml.package import (
    Element,
    Part,
    attribute,
    integer,
    is_on,
    setting,
)
from structsum.corpus.documents.ooxml.runs import Run, joined, paragraphs_in
from structsum.corpus.documents.ooxml.tables import table_passages
from structsum.corpus.documents.ooxml.word_fields import Fields
from structsum.corpus.documents.ooxml.word_runs import DRAWINGS, NOTES, ParagraphText
from structsum.corpus.documents.ooxml.word_styles import Styles, is_shading
from structsum.corpus.parsed import Passage

_GALLERIES = {"Table of Contents": CONTENTS, "Bibliographies": BIBLIOGRAPHY}
_REMOVALS = ("del", "moveFrom", "cellDel")
_TALLEST_LOGO = 1_080_000  # 3 cm; a picture in a header that is no taller stays in the margin


class Paragraph(NamedTuple):
    """A passage of the kind that the file declares, with what may show it to be of another."""

    passage: Passage
    is_bold: bool = False
    is_centred: bool = False
    size: int = 0  # of most of its text, in half points; 0 if it is not known


class Body:
    """A Word document's main part.

    Args:
        part: That part.
        read_embedded: Gives the paragraphs of a file that Word inserts when it opens this one.
    """

    def __init__(self, part: Part, read_embedded: Callable[[Part], Iterable[Paragraph]]) -> None:
        self._part = self._current = part
        self._read_embedded = read_embedded
        self._root = _with_changes_accepted(part.parse())
        self._styles = Styles(styles.root if (styles := self._beside("styles")) else None)
        self._fields = Fields(self._root)
        self._cited: dict[tuple[str, str], None] = {}  # the notes, in order of their marks
        # White text is on a picture or a shape as likely as not, if one lies behind the text.
        backdrops = self._root.xpath("background") + _backdrops(self._root)
        for header in part.related("header"):
            backdrops += _backdrops(header.root, _TALLEST_LOGO)
        self._is_white = not backdrops

    def paragraphs(self) -> Iterator[Paragraph]:
        """The body, and after it the notes whose marks can be seen."""
        for body in self._root.iterfind("body"):
            yield from self._blocks(body, self._is_white)
        for kind in NOTES.values():
            cited = [name for each, name in self._cited if each == kind]
            if cited and (part := self._beside(f"{kind}s")):
                root = _with_changes_accepted(part.parse())
                self._current, self._fields = part, Fields(root)
                notes = {attribute(note, "id"): note for note in root}
                for name in filter(notes.__contains__, cited):
                    yield from _as_kind(self._blocks(notes[name], self._is_white), FOOTNOTE)

    def _beside(self, kind: str) -> Part | None:
        """A part such as the styles. Small writers of DOCX leave out the relationship to it."""
        package, usual = self._part.package, f"word/{kind}.xml"
        return self._part.first(kind) or (package.part(usual) if usual in package else None)

    def _blocks(self, parent: Element, is_on_white: bool) -> Iterator[Paragraph]:
        runs: list[Run] = []
        anchors: list[Element] = []
        for child in parent:
            if child.tag == "p":
                text = ParagraphText(child, self._styles, self._fields, is_on_white)
                runs += text.runs
                anchors += text.anchors
                if not self._runs_on(child):
                    yield from self._paragraph(child, runs, text.kind)
                    yield from self._anchored(anchors)
                    runs, anchors = [], []
            elif child.tag == "tbl":
                yield from self._table(child, is_on_white and not self._styles.is_shaded(child))
            elif child.tag == "altChunk":
                yield from self._read_embedded(self._current.target(child))
            elif not child.tag.endswith("Pr"):
                blocks = self._blocks(child, is_on_white)
                gallery = _GALLERIES.get(setting(child, "sdtPr/docPartObj/docPartGallery"))
                yield from _as_kind(blocks, gallery) if gallery else blocks

    def _runs_on(self, paragraph: Element) -> bool:
        """Whether Word joins it to the next: it is a drop cap, or its end is deleted or hidden."""
        is_drop_cap = attribute(paragraph.find("pPr/framePr"), "dropCap", "none") != "none"
        end = paragraph.find("pPr/rPr")
        if not is_drop_cap and (end is None or not _is_gone(end)):
            return False
        following = next(paragraph.itersiblings("p", "tbl", "sdt", "customXml", "altChunk"), None)
        if following is None or following.tag != "p":
            return False
        kinds = {self._styles.kind(each)[0] for each in (paragraph, following)}
        return is_drop_cap or HEADING not in kinds or len(kinds) == 1

    def _paragraph(
        self, element: Element, runs: list[Run], kind: str | None
    ) -> Iterator[Paragraph]:
        if not (texts := paragraphs_in(joined(runs))):
            return
        declared = (kind, None) if kind else self._styles.kind(element)
        if declared[0] == PARAGRAPH and _is_formula(element):
            declared = CODE, None
        elif declared[0] != HEADING and _is_typed_entry(element, texts[-1]):
            declared = CONTENTS, None
        sizes: Counter[int] = Counter()
        for run in runs:
            sizes[run.size] += len(run.text)
        is_bold = all(run.is_bold for run in runs if run.text.strip())
        is_centred = setting(element, "pPr/jc") == "center"
        for text in texts:
            yield Paragraph(
                Passage(text, *declared), is_bold, is_centred, max(sizes, key=sizes.__getitem__)
            )

    def _anchored(self, anchors: list[Element]) -> Iterator[Paragraph]:
        for anchor in anchors:
            if anchor.tag in DRAWINGS:
                yield from self._drawing(anchor)
            else:
                self._cited[NOTES[anchor.tag], attribute(anchor, "id")] = None

    def _drawing(self, element: Element) -> Iterator[Paragraph]:
        """The text boxes and SmartArt in a drawing."""
        names = (*element.iterfind("docPr"), *element.iterfind("cNvPr"))
        if any(is_on(each.get("hidden")) for each in names):
            return
        if "visibility:hidden" in element.get("style", "").replace(" ", ""):
            return
        if element.tag == "txbxContent":
            yield from self._blocks(element, is_on_white=False)
            return
        if element.tag == "graphicData":
            yield from map(Paragraph, graphic_passages(element, self._current))
        for child in element:
            yield from self._drawing(child)

    def _table(self, table: Element, is_on_white: bool) -> Iterator[Paragraph]:
        rows = [
            [self._cell(each, is_on_white) for each in _each(row, "tc")]
            for row in _each(table, "tr")
        ]
        return map(Paragraph, table_passages(rows))

    def _cell(self, cell: Element, is_on_white: bool) -> list[Passage]:
        is_on_white = is_on_white and not any(map(is_shading, cell.iterfind("tcPr/shd")))
        passages = [each.passage for each in self._blocks(cell, is_on_white)]
        above = cell.find("tcPr/vMerge")  # a cell that is merged into another shows nothing
        return passages if above is None or attribute(above, "val") == "restart" else []


def _with_changes_accepted(root: Element) -> Element:
    """Remove what is tracked as deleted or moved away, but for the ends of paragraphs."""
    for removal in list(root.iter(_REMOVALS)):
        parent = removal.getparent()
        if parent is not None and parent.tag != "rPr":
            removed = parent.getparent() if parent.tag in ("trPr", "tcPr") else removal
            removed.clear()
    return root


def _backdrops(root: Element, taller_than: int = -1) -> list[Element]:
    """The pictures and shapes that are placed behind the text."""
    anchors = (each for each in root.iter("anchor") if is_on(each.get("behindDoc")))
    return [
        *(each for each in anchors if integer(each.xpath("string(extent/@cy)")) > taller_than),
        *root.xpath(".//pict/*[contains(translate(@style, ' ', ''), 'z-index:-')]"),
    ]


def _is_gone(end: Element) -> bool:
    is_hidden = any(is_on(attribute(each, "val", "on")) for each in end.iterfind("vanish"))
    return is_hidden or any(each.tag in _REMOVALS for each in end)


def _is_formula(paragraph: Element) -> bool:
    """Whether a paragraph is an equation on a line of its own, with at most its number."""
    if next(paragraph.iter("oMath", "OLEObject"), None) is None:
        return False
    return not any(map(str.isalpha, "".join(paragraph.xpath(".//t[not(ancestor::oMath)]/text()"))))


def _is_typed_entry(paragraph: Element, text: str) -> bool:
    """Whether a line ends in a row of dots and a page's number, as contents that were typed do."""
    if not text[-1].isdigit():
        return False
    is_dotted = any(attribute(tab, "leader") == "dot" for tab in paragraph.iterfind("pPr/tabs/tab"))
    has_tab = paragraph.find(".//r/tab") is not None
    return (is_dotted and has_tab) or text.rstrip("0123456789 ").endswith(("....", "……"))


def _each(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or a row's cells, which content controls may wrap."""
    for child in parent:
        yield from (child,) if child.tag == tag else _each(child, tag)


def _as_kind(paragraphs: Iterable[Paragraph], kind: str) -> Iterator[Paragraph]:
    return (Paragraph(Passage(each.passage.text, kind)) for each in paragraphs)
