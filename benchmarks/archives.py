"""Time and peak memory of reading a mailbox and a web archive, and each at ten times the size.

    python -m benchmarks.archives [MESSAGES PAGES]

The files are generated. A thread has five messages, far apart in the file; each quotes the one
before, every other one has HTML too, and every tenth has an attachment. Each page comes with its
request and a picture. Time is the processor's, for the reader and its parser's process together,
from the first byte to the last document. It leaves out loading the compiled code.
"""

import gzip
import random
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path

from benchmarks.commands import header, row

THREAD = 5  # messages
WORDS = "the harbour board agreed to mend a wall before winter and ferry crews will work on quay"

READ = """
import psutil, sys, structsum

def processes():
    return [psutil.Process(), *psutil.Process().children()]

def seconds():
    return sum(sum(each.cpu_times()[:2]) for each in processes())

def peak(process):
    line = next(line for line in open(f"/proc/{process.pid}/status") if line.startswith("VmHWM"))
    return int(line.split()[1]) * 1024

list(structsum.read(sys.argv[1]))
began = seconds()
count = sum(1 for _ in structsum.read(sys.argv[2]))
print(count, seconds() - began, *map(peak, processes()))
"""


def paragraphs(seed: int, count: int) -> list[str]:
    chance, words = random.Random(seed), WORDS.split()
    return [
        " ".join(" ".join(chance.choices(words, k=16)).capitalize() + "." for _ in range(3))
        for _ in range(count)
    ]


def mailbox(messages: int) -> Iterator[bytes]:
    threads = messages // THREAD
    for number in range(messages):
        is_reply = number >= threads
        own, earlier = paragraphs(number, 3), paragraphs(number - threads, 3 * is_reply)
        mail = EmailMessage()
        mail["From"] = f"Sender {number % 50} <sender{number % 50}@example.org>"
        mail["Subject"] = "Re: " * is_reply + f"Matter {number % threads}"
        mail["Date"] = f"Mon, 7 Dec 2026 {number // threads:02}:00:00 +0000"
        mail["Message-ID"] = f"<{number}@example.org>"
        if is_reply:
            mail["References"] = f"<{number - threads}@example.org>"
        quoted = textwrap.indent("\n\n".join(map(textwrap.fill, earlier)), "> ")
        mail.set_content("\n\n".join([*map(textwrap.fill, own), "-- \nThe harbour office", quoted]))
        if number % 2:
            page = f"<p>{'<p>'.join(own)}<blockquote type=cite>{'<p>'.join(earlier)}</blockquote>"
            mail.add_alternative(page, subtype="html")
        if number % 10 == 0:
            mail.add_attachment(random.Random(number).randbytes(50_000), "application", "pdf")
        yield b"From - Mon Dec  7 09:00:00 2026\n" + bytes(mail) + b"\n"


def web_archive(pages: int) -> Iterator[bytes]:
    menu = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(100))
    answer = "HTTP/1.1 200 OK\r\nContent-Type: {}\r\n\r\n"
    for number in range(pages):
        article = "".join(f"<p>{each}</p>" for each in paragraphs(number, 15))
        page = f"<title>News</title><nav><ul>{menu}</ul></nav><article>{article}</article>"
        picture = answer.format("image/png").encode() + random.Random(number).randbytes(20_000)
        for kind, name, block in (
            ("request", "html", b"GET / HTTP/1.1\r\n\r\n"),
            ("response", "html", (answer.format("text/html; charset=utf-8") + page).encode()),
            ("response", "png", picture),
        ):
            head = (
                f"WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Length: {len(block)}\r\n"
                f"WARC-Target-URI: https://example.org/{number}.{name}\r\n"
                f"Content-Type: application/http; msgtype={kind}\r\n\r\n"
            )
            yield gzip.compress(head.encode() + block + b"\r\n\r\n", 1)


def saved(path: Path, pieces: Iterator[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def main(messages: str = "500", pages: str = "200") -> None:
    header("File", "Size", "Documents", "Time", "Reader's peak", "Parser's peak")
    for suffix, write, unit, count in (
        (".mbox", mailbox, "messages", int(messages)),
        (".warc.gz", web_archive, "pages", int(pages)),
    ):
        for size in (count, 10 * count):
            with tempfile.TemporaryDirectory() as scratch:
                small = saved(Path(scratch, f"small{suffix}"), write(2 * THREAD))
                path = saved(Path(scratch, f"large{suffix}"), write(size))
                printed = subprocess.check_output([sys.executable, "-c", READ, small, path])
                documents, seconds, *peaks = map(float, printed.split())
                row(
                    *(f"`{suffix}`, {size:,} {unit}", f"{path.stat().st_size / 1e6:.0f} MB"),
                    *(f"{documents:,.0f}", f"{seconds:.1f} s"),
                    *(f"{peak / 1e6:.0f} MB" for peak in peaks),
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
