"""A web page: its article, or with --whole-page all but its menus."""

import io
from io import BufferedReader

from structsum.core.errors import InputError
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import decode, whole_bytes, whole_text


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return from_text(page_text(whole_bytes(file, options), options), options)


def from_text(html: str, options: ReadOptions) -> Parsed:
    """The passages and title of a page, or of a fragment of one."""
    return parse_in_child(_parse, html, options)


def _parse(html: str, options: ReadOptions) -> Parsed:
    from structsum.corpus.documents.web.page import read_page

    return read_page(html, options)


def page_text(page: bytes, options: ReadOptions) -> str:
    """The page in the encoding of the options or, if it is not in that, in the one it declares.

    The declaration comes second because scrapers save pages as UTF-8 and leave it as it was.
    """
    from w3lib.encoding import html_body_declared_encoding

    try:
        return whole_text(decode(BufferedReader(io.BytesIO(page)), options), options)
    except InputError as error:
        declared = html_body_declared_encoding(page)
        if error.code != "bad_encoding" or declared is None or declared.startswith("utf"):
            raise
    return whole_text(io.TextIOWrapper(io.BytesIO(page), declared, "structsum.mark", ""), options)
