"""A PowerPoint deck as its audience sees it: without hidden slides, and without notes."""

import io
from collections import Counter
from collections.abc import Iterator

from structsum.core.blocks import FRONT_MATTER, HEADING, PARAGRAPH
from structsum.core.folding import folded
from structsum.corpus.documents.ooxml.package import Package, integer, is_on
from structsum.corpus.documents.ooxml.reading_order import Box
from structsum.corpus.documents.ooxml.slide_shapes import SUBTITLE, TITLE, Shape, Slide
from structsum.corpus.documents.prose import reads_as_prose
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_size
from structsum.corpus.office import check_package
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage
from structsum.corpus.streams import whole_bytes

_WIDE_SLIDE = {"cx": 12_192_000, "cy": 6_858_000}  # PowerPoint's default, at 360,000 a centimetre
_FOOT = 0.85  # of a slide's height; a footer starts below it
_HEAD = 0.3  # a title that is only a text box ends above it
_FEWEST_FOOTERS = 3  # slides
_LONGEST_TITLE = 120  # characters of such a title


def parse(file: io.BufferedReader, options: ReadOptions) -> Parsed:
    content = whole_bytes(file, options)
    check_package(content, "a PowerPoint deck", "ppt/", options)
    return parse_in_child(_parse, content, options)


def _parse(content: bytes, options: ReadOptions) -> Parsed:
    deck = Package(content, options).main_part("ppt/presentation.xml")
    size = (deck.root.xpath(f"string(sldSz/@{name})") for name in _WIDE_SLIDE)
    page = Box(0, 0, *map(integer, size, _WIDE_SLIDE.values()))
    slides = {}
    for number, entry in enumerate(deck.root.iterfind("sldIdLst/sldId"), 1):
        slide = Slide(deck.target(entry), page, is_on(deck.root.get("rtl")))
        if slide.is_shown:
            slides[number] = slide.shapes()
    passages = [
        passage._replace(page=number)
        for number, shapes in _without_footers(slides, page).items()
        for passage in _labelled(shapes, page, is_first=number == min(slides))
    ]
    has_title = passages and passages[0].kind == HEADING and passages[0].page == min(slides)
    parsed = Parsed(passages, passages[0].text if has_title else None)
    check_size(parsed.size, options)
    return parsed


def _without_footers(slides: dict[int, list[Shape]], page: Box) -> dict[int, list[Shape]]:
    """Leave out a plain text box that says the same at the foot of most slides."""

    def footer(shape: Shape) -> tuple[Passage, ...] | None:
        return tuple(shape.passages) if shape.box.top >= _FOOT * page.bottom else None

    counts = Counter(
        each for shapes in slides.values() for each in set(map(footer, shapes)) if each
    )
    least = max(_FEWEST_FOOTERS, len(slides) / 2)
    return {
        number: [shape for shape in shapes if counts[footer(shape) or ()] < least]
        for number, shapes in slides.items()
    }


def _labelled(shapes: list[Shape], page: Box, is_first: bool) -> Iterator[Passage]:
    for at, shape in enumerate(shapes):
        text = folded(" ".join(passage.text for passage in shape.passages))
        if shape.role == TITLE or (at == 0 and len(shapes) > 1 and _is_typed_title(shape, page)):
            yield Passage(text, HEADING, 1)
        elif shape.role == SUBTITLE and is_first and not reads_as_prose(text):
            yield from (Passage(passage.text, FRONT_MATTER) for passage in shape.passages)
        else:
            yield from shape.passages


def _is_typed_title(shape: Shape, page: Box) -> bool:
    """Whether a text box stands for the title, as in the decks that programs write."""
    [(text, kind, *_), *more] = shape.passages
    is_line = not more and kind == PARAGRAPH and len(text) <= _LONGEST_TITLE
    return is_line and not text.endswith(".") and shape.box.bottom <= _HEAD * page.bottom
