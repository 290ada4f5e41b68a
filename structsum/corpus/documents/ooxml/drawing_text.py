"""Text in DrawingML: in a slide's shapes and tables, and in SmartArt and charts anywhere."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from structsum.core.blocks import CAPTION, CODE, ITEM, PARAGRAPH
from structsum.core.folding import folded
from structsum.corpus.documents.ooxml.equations import equation
from structsum.corpus.documents.ooxml.package import Element, Part, integer, is_on
from structsum.corpus.documents.ooxml.runs import Run, joined, paragraphs_in
from structsum.corpus.documents.ooxml.slide_colours import CLEAR, WHITE, Ground
from structsum.corpus.documents.ooxml.tables import table_passages
from structsum.corpus.documents.superscripts import subscript, superscript
from structsum.corpus.documents.symbols import BAR, as_drawn, is_private
from structsum.corpus.parsed import Passage

_BULLETS = ("buNone", "buChar", "buAutoNum", "buBlip")
_LEVELS = 9
_ANY_GROUND = Ground()


def body_passages(
    body: Element | None, inherited: Sequence[Element] = (), ground: Ground = _ANY_GROUND
) -> Iterator[Passage]:
    """The paragraphs and items of a shape or a cell.

    Args:
        body: Its `txBody`.
        inherited: The lists of settings by level that it takes from others, the nearest first.
        ground: What it is drawn on.
    """
    if body is None:
        return
    styles = [*body.iterfind("lstStyle"), *inherited]
    for paragraph in body.iterfind("p"):
        own = paragraph.findall("pPr")
        level = min(max(integer(_first(own, "lvl")), 0) + 1, _LEVELS)
        by_level = [each for style in styles for each in style.iterfind(f"lvl{level}pPr")]
        defaults = [each for settings in by_level for each in settings.iterfind("defRPr")]
        bullets = (each.tag for settings in own + by_level for each in settings.iter(_BULLETS))
        is_item = next(bullets, "buNone") != "buNone"
        kind = PARAGRAPH if paragraph.find("m/oMathPara") is None else CODE
        for text in paragraphs_in(joined(_runs(paragraph, defaults, ground))):
            yield Passage(text, ITEM, level) if is_item and kind != CODE else Passage(text, kind)


def graphic_passages(graphic: Element, part: Part) -> Iterator[Passage]:
    """The text of a table or of SmartArt, or a chart's title. `graphic` is a `graphicData`."""
    for table in graphic.iterfind("tbl"):
        yield from table_passages([list(_cells(row)) for row in table.iterfind("tr")])
    for diagram in graphic.iterfind("relIds"):
        yield from _smart_art(part.target(diagram, "dm").parse())
    for chart in graphic.iterfind("chart"):
        for passage in body_passages(part.target(chart).parse().find("chart/title/tx/rich")):
            yield Passage(passage.text, CAPTION)


def _runs(paragraph: Element, defaults: list[Element], ground: Ground) -> Iterator[Run]:
    for child in paragraph:
        if child.tag in ("r", "fld"):
            yield _run(child, defaults, ground)
        elif child.tag == "br":
            yield Run("\n")
        elif child.tag == "m":
            yield Run("".join(equation(each, lambda run: _run(run).text) for each in child))


def _run(run: Element, defaults: Sequence[Element] = (), ground: Ground = _ANY_GROUND) -> Run:
    settings = [*run.iterfind("rPr"), *defaults]
    if _first(settings, "strike") in ("sngStrike", "dblStrike"):
        return Run("")
    if (stand_in := _stand_in(run, settings, ground)) is not None:
        return Run(stand_in)
    latin, symbol = (
        _first([font for each in settings for font in each.iterfind(tag)], "typeface")
        for tag in ("latin", "sym")
    )
    text = "".join(
        as_drawn(character, (symbol or latin) if is_private(character) else latin)
        for character in run.findtext("t", "")
    )
    baseline = _first(settings, "baseline")  # 30000, or in the Strict variant 30%
    shift = subscript if baseline.startswith("-") else superscript
    return Run(text, shift if baseline.strip("-0.%") else None)


def _stand_in(run: Element, settings: list[Element], ground: Ground) -> str | None:
    """What is seen of text with no colour, or that of its background; None if it can be read."""
    ink, paper = ground.palette.fill(settings), ground.paper
    if ink is None or any(each.xpath("ln/solidFill | effectLst/*") for each in settings):
        return None  # an outline and a shadow have colours of their own
    if ink == CLEAR:
        return ""
    for highlight in run.iterfind("rPr/highlight"):
        paper = ground.palette.colour(highlight)
        if ink == paper != WHITE:
            return BAR
    return " " if ink == paper and run.find("rPr/hlinkClick") is None else None  # as has a link


def _first(elements: list[Element], name: str) -> str:
    return next((each.get(name) for each in elements if name in each.attrib), "")


def _cells(row: Element) -> Iterator[list[Passage]]:
    for cell in row.iterfind("tc"):
        is_covered = is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))
        yield [] if is_covered else list(body_passages(cell.find("txBody")))


def _smart_art(model: Element) -> Iterator[Passage]:
    """SmartArt as the outline that its author typed. The file keeps its points in any order."""
    points = {point.get("modelId"): point for point in model.iterfind("ptLst/pt")}
    children = defaultdict(list)
    links = [each for each in model.iterfind("cxnLst/cxn") if each.get("type", "parOf") == "parOf"]
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        children[link.get("srcId")].append(link.get("destId"))
    # The outline's root comes off the stack first, and last any point that is not linked to it.
    stack = [(name, 1) for name in reversed(points)]
    stack += [(name, 0) for name, point in points.items() if point.get("type") == "doc"]
    while stack:
        name, depth = stack.pop()
        if (point := points.pop(name, None)) is not None:
            for passage in body_passages(point.find("t")):
                yield Passage(folded(passage.text), ITEM, max(depth, 1))
            stack += [(child, depth + 1) for child in reversed(children[name])]
