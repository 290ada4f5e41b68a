"""A Word document as Word shows it with its tracked changes accepted."""

import email
import email.policy
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from structsum.core.errors import InputError
from structsum.corpus.documents.html import page_text
from structsum.corpus.documents.ooxml.package import Package, Part
from structsum.corpus.documents.ooxml.word_body import Body, Paragraph
from structsum.corpus.documents.ooxml.word_kinds import labelled
from structsum.corpus.documents.web.passages import html_passages
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_size
from structsum.corpus.office import check_package
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage
from structsum.corpus.streams import decode, whole_bytes, whole_text

_WEB_PAGES = ("text/html", "application/xhtml+xml")
_WEB_ARCHIVES = ("message/rfc822", "multipart/related")


def parse(file: io.BufferedReader, options: ReadOptions) -> Parsed:
    content = whole_bytes(file, options)
    check_package(content, "a Word document", "word/", options)
    return parse_in_child(_parse, content, options)


def _parse(content: bytes, options: ReadOptions) -> Parsed:
    parsed = labelled(list(_paragraphs(Package(content, options))))
    check_size(parsed.size, options)
    return parsed


def _paragraphs(package: Package) -> Iterator[Paragraph]:
    return Body(package.main_part("word/document.xml"), _embedded).paragraphs()


def _embedded(part: Part) -> Iterator[Paragraph]:
    """A file that a generator of reports left for Word to convert when it opens the document."""
    content, media_type, options = part.read(), part.media_type, part.package.options
    if "wordprocessingml" in media_type or "ms-word" in media_type:
        return _paragraphs(Package(content, options, outer=part.package))
    if media_type in _WEB_ARCHIVES:
        page = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
        if page is not None:
            content, media_type = (
                cast(bytes, page.get_payload(decode=True)),
                page.get_content_type(),
            )
            options = replace(options, encoding=page.get_content_charset(options.encoding))
    if media_type in _WEB_PAGES:
        passages = html_passages(page_text(content, options), options).content
        return map(Paragraph, cast(list[Passage], passages))
    if media_type == "text/plain":
        text = whole_text(decode(io.BufferedReader(io.BytesIO(content)), options), options)
        return (Paragraph(Passage(line)) for line in text.splitlines() if line.strip())
    raise InputError(
        "wrong_format",
        "the document embeds text in a format that is not read, such as RTF; "
        "open it in Word and save it again",
    )
