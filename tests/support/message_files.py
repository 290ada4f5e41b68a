"""Mail, subtitles and web archives, written as their programs write them."""

import gzip
from email.message import EmailMessage

from tests.support.corpus_files import WRITERS, html
from tests.support.office_files import pptx, shape, slide

ADA, BO = "Ada Quill <ada@example.org>", "Bo Renn <bo@example.org>"


def message(text=None, page=None, sender=BO, subject="Re: The quay", **headers):
    """A message with a plain body, an HTML one, or both. `In_Reply_To=` gives In-Reply-To."""
    mail = EmailMessage()
    for name, value in {"From": sender, "Subject": subject, **headers}.items():
        mail[name.replace("_", "-")] = value
    if text is not None:
        mail.set_content(text)
    if page is not None:
        (mail.set_content if text is None else mail.add_alternative)(page, subtype="html")
    if mail.is_multipart():
        mail.set_boundary("forms")
    return mail


def mailbox(*messages):
    separator = b"From sender@example.org Mon Dec  7 09:00:00 2026\n"
    return b"".join(separator + bytes(each) + b"\n" for each in messages)


def _clock(seconds):
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}"


def webvtt(*cues):
    """Each cue is its start, its end and its text."""
    blocks = (f"{_clock(start)} --> {_clock(end)}\n{text}\n" for start, end, text in cues)
    return "\n".join(["WEBVTT\n", *blocks]).encode()


def subrip(*cues):
    return "\n".join(
        f"{number}\n{_clock(start)} --> {_clock(end)}\n".replace(".", ",") + f"{text}\n"
        for number, (start, end, text) in enumerate(cues, 1)
    ).encode()


def warc_record(block, kind="response", url="https://example.org/", more=""):
    header = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{more}"
        f"WARC-Date: 2026-12-07T09:00:00Z\r\nContent-Type: application/http; msgtype={kind}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return header.encode() + block + b"\r\n\r\n"


def response(body, *headers, status="200 OK", kind="text/html", **record):
    lines = [f"HTTP/1.1 {status}", *([f"Content-Type: {kind}"] if kind else []), *headers, "", ""]
    return warc_record("\r\n".join(lines).encode() + body, **record)


def responses(records):
    return [response(html([each]), url=f"https://example.org/{each['id']}") for each in records]


def gzipped(members):
    return b"".join(gzip.compress(member, mtime=0) for member in members)


def _cues(records):
    parts = records[0]["text"].split("\n\n")
    return [(10 * at, 10 * at + 3, part) for at, part in enumerate(parts)]


# One for every format, by the ending of the file's name.
ALL_WRITERS = WRITERS | {
    ".pptx": lambda records: pptx(*(slide(shape(text)) for *_, text in _cues(records))),
    ".eml": lambda records: bytes(message(records[0]["text"], html(records).decode())),
    ".mbox": lambda records: mailbox(*(message(each["text"]) for each in records)),
    ".srt": lambda records: subrip(*_cues(records)),
    ".vtt": lambda records: webvtt(*_cues(records)),
    ".warc": lambda records: b"".join(responses(records)),
}
