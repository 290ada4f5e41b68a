"""Word documents, which mammoth turns into HTML, with tracked changes accepted."""

import io
import re
import zipfile
import zlib
from typing import Any
from xml.parsers.expat import ExpatError

from structsum.corpus.documents.bibliography import bibliography
from structsum.corpus.documents.prose import folded, parse_html, prose_blocks, select
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import damaged, too_large
from structsum.corpus.office import check_package
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import whole_bytes

# Word stores the names of its own styles in English, whatever language it shows them in.
_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name='Subtitle'] => !
p[style-name='Author'] => !
p[style-name='Date'] => !
p[style-name='Caption'] => !
p[style-name='Bibliography'] => !
p[style-name='Table of Figures'] => !
p[style-name^='TOC '] => !
"""
# The text that follows a run's settings, if those hide it.
_HIDDEN_RUN = re.compile(rb"(<w:vanish ?/>(?:<[^>]*/>)*</w:rPr>)<w:t(?: [^>]*)?>[^<]*</w:t>")
_NOTES = "a[id^=footnote-ref], a[id^=endnote-ref], li[id^=footnote-], li[id^=endnote-]"
_SHORTEST_PROSE_CELL = 200  # characters; a table with such a cell lays text out, and is kept


def parse(file: io.BufferedReader, options: ReadOptions) -> Parsed:
    content = whole_bytes(file, options)
    check_package(content, "a Word document", "word/", options)
    return parse_in_child(_parse, content, options)


def _parse(content: bytes, options: ReadOptions) -> Parsed:
    tree = parse_html(_as_html(content), options)
    titles = select(tree.document, "h1.title")[:1]
    title = folded(titles[0].text) if titles else None
    has_prose = select(tree.document, "body > p, body > ul")  # or else the tables are all there is
    data_tables = filter(_holds_data, select(tree.document, "table") if has_prose else [])
    for element in (*titles, *select(tree.document, _NOTES), *data_tables):
        element.setattr("hidden", "")
    headings = {each.text.strip() for each in select(tree.document, "h1, h2, h3")}
    blocks = prose_blocks(tree)
    cited = bibliography(blocks, [block in headings for block in blocks])
    text = "\n\n".join(block for at, block in enumerate(blocks) if at not in cited)
    if len(text) > options.max_record_size:
        raise too_large(options)
    return Parsed(text, title)


def _as_html(content: bytes) -> str:
    import mammoth

    try:
        return mammoth.convert_to_html(
            _without_hidden_text(content),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
            external_file_access=False,
        ).value
    except (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, KeyError, OSError, ValueError):
        raise damaged("a part of it cannot be read") from None


def _without_hidden_text(content: bytes) -> io.BytesIO:
    """mammoth would give the text that Word hides, such as a template's instructions."""
    shown = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(shown, "w") as copy:
        for name in dict.fromkeys(whole.namelist()):
            if name.endswith((".xml", ".rels")):
                copy.writestr(name, _HIDDEN_RUN.sub(rb"\1", whole.read(name)))
    return shown


def _holds_data(table: Any) -> bool:
    """Whether a table's cells are values. In Word's HTML each is a paragraph, prose or not."""
    cells = [cell.text for cell in select(table, "td, th")]
    return len(cells) > 1 and not any(len(cell) >= _SHORTEST_PROSE_CELL for cell in cells)
