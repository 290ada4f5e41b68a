"""A block of a document's text, and the one table of which kinds may be quoted."""

from typing import NamedTuple

PARAGRAPH = "paragraph"  # a turn of speech and a table's cell of prose too
ITEM = "item"
HEADING = "heading"
CAPTION = "caption"
TABLE = "table"  # a row or a cell of values
CODE = "code"  # a formula on a line of its own, a path and a line of a log too
CONTENTS = "contents"
FRONT_MATTER = "front_matter"  # a title, authors, a letterhead, a byline
FOOTNOTE = "footnote"
BIBLIOGRAPHY = "bibliography"
QUOTED = "quoted"  # the earlier messages that a reply repeats
SIGNATURE = "signature"  # a sign-off and closing credits too

# The other kinds give sentences only in a document that has none of these.
QUOTABLE_KINDS = (PARAGRAPH, ITEM, HEADING)
# Arrays and stored features hold a kind as its place here, so a new one goes at the end.
KINDS = (
    *QUOTABLE_KINDS,
    *(CAPTION, TABLE, CODE, CONTENTS, FRONT_MATTER, FOOTNOTE, BIBLIOGRAPHY, QUOTED, SIGNATURE),
)


class Block(NamedTuple):
    """A paragraph, a heading or the like: `document.text[start:end]`. No sentence crosses one.

    Attributes:
        start: Where it starts in the document's text, in code points.
        end: Where it ends.
        kind: `paragraph`, `item` or `heading`, which may be quoted; or `caption`, `table`, `code`,
            `contents`, `front_matter`, `footnote`, `bibliography`, `quoted` or `signature`, which
            are quoted only from a document that has nothing else.
        level: A heading's rank or an item's depth, from 1.
        page: The page or slide that it starts on, from 1.
        speaker: Who says or writes it.
        time: When it starts, in seconds from the start of a recording.

    Example:
        >>> import structsum
        >>> structsum.Document("The river rose.").blocks[0][:3]
        (0, 15, 'paragraph')
    """

    start: int
    end: int
    kind: str = PARAGRAPH
    level: int | None = None
    page: int | None = None
    speaker: str | None = None
    time: float | None = None


class Notes(NamedTuple):
    """What a file holds that its reader could not read.

    Attributes:
        scanned_pages: Pages of a PDF that are pictures, and gave no text.
        attachments: Files that are attached to a message or a thread.
    """

    scanned_pages: int = 0
    attachments: int = 0
