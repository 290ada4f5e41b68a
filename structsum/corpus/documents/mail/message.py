"""Find the text among a message's MIME parts, and count the rest as attachments."""

import codecs
import email
import re
from collections.abc import Iterator
from dataclasses import replace
from email import errors
from email.message import Message
from typing import NamedTuple, cast

from w3lib.encoding import html_body_declared_encoding

from structsum.core.blocks import Notes
from structsum.core.errors import InputError
from structsum.corpus.charsets import decoded
from structsum.corpus.documents.mail.headers import (
    date_of,
    header_text,
    message_ids,
    name_in,
    raw_header,
)
from structsum.corpus.documents.mail.history import Envelope, labelled
from structsum.corpus.documents.mail.lines import (
    PLAIN_TEXT,
    Line,
    html_lines,
    passages,
    plain_lines,
)
from structsum.corpus.documents.plain import passages_of
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_size, damaged, too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage
from structsum.corpus.streams import wrong_format

_USUAL_HEADERS = ("from", "to", "subject", "date", "message-id", "content-type")
_TEXTS = ("text/plain", "text/html")
_MESSAGES = ("message/rfc822", "message/global")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_BAD_BASE64 = (errors.InvalidBase64LengthDefect, errors.InvalidBase64CharactersDefect)
_DEEPEST = 50  # levels of parts; real mail has under ten, and Python's stack holds few more


class _Content(NamedTuple):
    """What some parts hold."""

    lines: list[Line]
    enclosed: list[Message]  # messages that are forwarded whole
    attachments: int = 0


def read_message(content: bytes, options: ReadOptions) -> Parsed:
    """One message, with any that it forwards."""
    parsed = parse_in_child(_parse, content, options)
    check_size(parsed.size, options)
    # Not in the child, which would compile the splitter within its limit on time.
    found = [
        block._replace(speaker=each.speaker)
        for each in cast(list[Passage], parsed.content)
        for block in (passages_of(each.text) if each.kind == PLAIN_TEXT else [each])
    ]
    return replace(parsed, content=found)


def _parse(content: bytes, options: ReadOptions) -> Parsed:
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    try:
        message = email.message_from_bytes(content.removeprefix(codecs.BOM_UTF8).lstrip())
    except RecursionError:
        raise too_deep(options) from None
    if not any(name in message for name in _USUAL_HEADERS):
        raise wrong_format("a message of mail", content)
    found: list[Passage] = []
    attachments = 0
    for envelope, body in _messages(message, options, depth=1):
        found += passages(labelled(body.lines, envelope))
        attachments += body.attachments
    date = date_of(message)
    fields = {"from": header_text(message, "from", options), "date": date and date.isoformat()}
    title = header_text(message, "subject", options) or None
    return Parsed(found, title, Notes(attachments=attachments), fields)


def _messages(
    message: Message, options: ReadOptions, depth: int
) -> Iterator[tuple[Envelope, _Content]]:
    """A message, and then those that it encloses."""
    envelope = Envelope(
        sender=name_in(header_text(message, "from", options)),
        subject=header_text(message, "subject", options),
        has_parent=bool(message_ids(message, "in-reply-to", "references")),
        is_enclosed=depth > 1,
    )
    body = _content(message, options, depth, is_cut=False)
    yield envelope, body
    for enclosed in body.enclosed:
        yield from _messages(enclosed, options, depth + 1)


def _content(part: Message, options: ReadOptions, depth: int, is_cut: bool) -> _Content:
    """`is_cut` says that the part ends with the file, and not at a boundary."""
    if depth > min(options.max_depth, _DEEPEST):
        raise too_deep(options)
    kind = part.get_content_type()
    is_attached = part.get_content_disposition() == "attachment"
    if kind in _ENCRYPTED:
        raise _encrypted()
    if kind in _MESSAGES:
        return _Content([], [_enclosed(part, is_cut)])
    if kind in _TEXTS and not is_attached:
        return _Content(_lines(part, options, is_cut), [])
    if part.get_content_maintype() != "multipart" or is_attached:
        return _Content([], [], attachments=0 if kind.endswith("-signature") else 1)
    if not part.is_multipart():
        raise damaged("its parts cannot be found")
    children = cast(list[Message], part.get_payload())
    cut = children[-1] if _has(part, errors.CloseBoundaryNotFoundDefect) else None
    if kind == "multipart/alternative":
        return _best(children, options, depth + 1, cut)
    if kind == "multipart/related":  # its other parts are the pictures in the text
        children = [child for child in children if not _is_embedded(child)]
    contents = [_content(child, options, depth + 1, child is cut) for child in children]
    return _Content(
        [line for each in contents for line in each.lines],
        [enclosed for each in contents for enclosed in each.enclosed],
        sum(each.attachments for each in contents),
    )


def _best(forms: list[Message], options: ReadOptions, depth: int, cut: Message | None) -> _Content:
    """The last form that has text, as a mail program shows it. That is the HTML, if any.

    Its plain twin has addresses and asterisks in mid-sentence, or only says to use a browser.
    """
    best, failure = _Content([], []), None
    for form in reversed(forms):
        try:
            content = _content(form, options, depth, form is cut)
        except InputError as error:
            failure = failure or error
            continue
        if form.is_multipart():  # Apple Mail puts attachments inside the HTML form
            best = content
        if content.lines:
            return content._replace(attachments=best.attachments)
    if failure:
        raise failure
    return best


def _enclosed(part: Message, is_cut: bool) -> Message:
    [message] = cast(list[Message], part.get_payload())
    if is_cut and not message.is_multipart():
        raise damaged("it ends in the middle of a forwarded message")
    if "base64" in raw_header(part, "content-transfer-encoding").lower() and not message.keys():
        message["Content-Transfer-Encoding"] = "base64"  # forbidden here, and done all the same
        return email.message_from_bytes(cast(bytes, message.get_payload(decode=True)))
    return message


def _is_embedded(part: Message) -> bool:
    is_picture = part.get_content_maintype() == "image"
    return is_picture and part.get_content_disposition() != "attachment"


def _lines(part: Message, options: ReadOptions, is_cut: bool) -> list[Line]:
    # With a space or a comment after its name, `email` would leave the text encoded.
    if coding := re.search(r"[\w-]+", raw_header(part, "content-transfer-encoding")):
        part.replace_header("content-transfer-encoding", coding[0])
    content = cast(bytes, part.get_payload(decode=True))
    if (is_cut and content.strip()) or _has(part, _BAD_BASE64):
        raise damaged("its text is not whole")
    is_html = part.get_content_subtype() == "html"
    in_page = html_body_declared_encoding(content) if is_html else None
    text = decoded(content, [part.get_content_charset(), in_page], options)
    check_size(len(text), options)
    if re.match(r"\s*-----BEGIN PGP MESSAGE-----", text):
        raise _encrypted()
    if is_html:
        return html_lines(text, options)
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    return plain_lines(text, is_flowed, deletes_space=str(part.get_param("delsp")).lower() == "yes")


def _has(part: Message, defects: type | tuple[type, ...]) -> bool:
    return any(isinstance(defect, defects) for defect in part.defects)


def _encrypted() -> InputError:
    return InputError(
        "needs_password", "the message is encrypted or sealed; save a copy that is decrypted"
    )
