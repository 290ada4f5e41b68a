"""A web archive: each HTML page that was answered with status 200, with its URL as its id."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import brotli
from fastwarc.warc import WarcRecord
from w3lib.encoding import html_body_declared_encoding

from structsum.core.errors import InputError
from structsum.core.printable import printable
from structsum.corpus.charsets import decoded
from structsum.corpus.compression import Expanding, split_compression, zstd
from structsum.corpus.documents import html
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Row
from structsum.corpus.formats.warc_records import Record, records
from structsum.corpus.gzip_members import GzipMembers
from structsum.corpus.limits import FREE_EXPANSION, check_expansion, too_large
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import checked, open_bytes

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_LONGEST_HEADERS = 1 << 18  # bytes
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+ *(;.*)?\r?\n")
_CHARSET = re.compile(r"""charset *= *["']?([\w.:-]+)""", re.I)
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    """Rows are numbered as the records are, so requests and pictures leave gaps."""
    options = fields.options
    largest = max(FREE_EXPANSION, options.max_record_size)
    with _open(file_range, options) as file:
        for number, record in enumerate(records(file, largest), 1):
            if isinstance(record, InputError):
                yield Row(None, InputError(record.code, f"record {number}: {record}"))
            elif page := _page(record, largest, options):
                yield Row(number, page)


@contextmanager
def _open(file_range: FileRange, options: ReadOptions) -> Iterator[io.BufferedReader]:
    """Crawlers gzip each record by itself, so that damage to one need not cost the rest."""
    if file_range.member or split_compression(file_range.path)[1] != ".gz":
        with open_bytes(file_range, options) as file:
            yield file
    else:
        with file_range.file.open(ahead_to=file_range.file.size) as stored:
            yield io.BufferedReader(Expanding(stored, GzipMembers(stored, options), options))


def _page(record: Record, largest: int, options: ReadOptions) -> Parsed | InputError | None:
    url = None
    try:
        head = WarcRecord.from_bytes(record.header + record.block[:_LONGEST_HEADERS])
        url = (head.headers.get("WARC-Target-URI") or "").strip("<>")  # wget brackets it
        if not _is_page(head):
            return None
        if not record.is_whole:
            raise too_large(options)
        body = _body(record, head, largest, options)
        text = decoded(body, [_charset(head), html_body_declared_encoding(body)], options)
        parsed = html.from_text(checked(text, options), options)
    except (OSError, EOFError, zlib.error, zstd.ZstdError, brotli.error):  # OSError is FastWARC's
        error = _bad_record("its HTTP response cannot be decoded")
    except InputError as raised:
        error = raised
    else:
        fields = {"url": url, "date": head.headers.get("WARC-Date")}
        return replace(parsed, fields=fields | ({"id": url} if url else {}))
    return InputError(error.code, printable(f"{url:.200}: {error}")) if url else error


def _is_page(head: WarcRecord) -> bool:
    if head.headers.get("WARC-Type") != "response" or not head.is_http:
        return False
    head.parse_http(auto_decode="none", max_header_len=_LONGEST_HEADERS)
    if head.http_headers is None or head.http_headers.status_code is None:
        raise _bad_record("its HTTP response has no status")
    kind = head.http_content_type or head.headers.get("WARC-Identified-Payload-Type")
    if head.http_headers.status_code != 200:
        return False
    if kind:
        return kind.strip().lower() in _HTML_TYPES
    return bool(re.match(rb"(?i)\s*<(!doctype html|html)", head.reader.read(1000)))


def _charset(head: WarcRecord) -> str | None:
    found = _CHARSET.search(head.http_headers.get("Content-Type") or "")
    return found[1] if found else None


def _body(record: Record, head: WarcRecord, largest: int, options: ReadOptions) -> bytes:
    """Some crawlers store a body decoded, and leave the headers that say that it is not."""
    end = _END_OF_HEADERS.search(record.block)
    stored = record.block[end.end() :] if end else b""
    headers = {name.lower(): value.strip().lower() for name, value in head.http_headers}
    is_chunked = "chunked" in headers.get("transfer-encoding", "") and _CHUNK_SIZE.match(stored)
    length = headers.get("content-length", "")
    is_short = not is_chunked and length.isdecimal() and len(stored) < int(length[:18])
    if not end or is_short or "WARC-Truncated" in head.headers:
        raise InputError("truncated_page", "the crawler saved only a part; fetch the page again")
    body = _without_chunks(record) if is_chunked else stored
    if body and not _MARKUP.match(body):
        most = min(largest, max(FREE_EXPANSION, len(stored) * options.max_expansion))
        body = _decompressed(body, headers.get("content-encoding"), most + 1)
    check_expansion(len(body), len(stored), options)
    if len(body) > largest:
        raise too_large(options)
    return body


def _without_chunks(record: Record) -> bytes:
    whole = WarcRecord.from_bytes(record.header + record.block)
    whole.parse_http(auto_decode="transfer", max_header_len=_LONGEST_HEADERS)
    return whole.reader.read()


def _decompressed(body: bytes, coding: str | None, most: int) -> bytes:
    """About `most` bytes at most. FastWARC has no such bound, and does not notice a cut."""
    if coding == "zstd":
        return zstd.open(io.BytesIO(body)).read(most)
    if coding == "br":
        unpacker = brotli.Decompressor()
        page, is_finished = unpacker.process(body, output_buffer_limit=most), unpacker.is_finished()
    elif coding in ("gzip", "x-gzip", "deflate"):
        has_header = body.startswith((b"\x1f\x8b", b"\x78"))  # some servers send bare Deflate
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)
        page, is_finished = inflater.decompress(body, most), inflater.eof
    else:
        return body
    if len(page) < most and not is_finished:
        raise EOFError
    return page


def _bad_record(cause: str) -> InputError:
    return InputError("bad_record", f"{cause}; fetch the page again")
