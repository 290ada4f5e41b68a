import gzip
import zlib

import brotli
import pytest

from structsum.corpus.compression import zstd
from tests.support.corpus_files import html, ids, places, read_all, save
from tests.support.message_files import gzipped, response, responses, warc_record

TEXT = "The café on the quay will stay open — all winter."
PAGE = html([{"text": TEXT}])
RECORDS = responses([{"id": n, "text": f"Boat {n} left the harbour at noon."} for n in range(4)])
URLS = [f"https://example.org/{n}" for n in range(4)]


def chunked(body):
    halves = [body[:20], body[20:], b""]
    return b"".join(b"%x\r\n%s\r\n" % (len(half), half) for half in halves)


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.warc", b"".join),
        ("a.warc.gz", gzipped),
        ("a.warc.gz", lambda records: gzip.compress(b"".join(records))),
        ("a.warc.gz", lambda records: gzipped([(whole := b"".join(records))[:700], whole[700:]])),
        ("a.warc.zst", lambda records: b"".join(map(zstd.compress, records))),
    ],
)
def test_only_pages_that_were_found_are_documents(tmp_path, name, pack):
    records = [
        warc_record(b"GET / HTTP/1.1\r\n\r\n", "request"),
        response(PAGE, url="<https://example.org/a>"),
        response(PAGE, status="404 Not Found"),
        response(b"", status="301 Moved"),
        response(b"\x89PNG", kind="image/png"),
        warc_record(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n", "revisit"),
        response(PAGE, kind="Application/XHTML+XML", url="https://example.org/b"),
        response(PAGE, kind=None, url="https://example.org/c"),
    ]
    documents, rejects = read_all(save(tmp_path / name, pack(records)), keep_fields=["date"])
    assert (ids(documents), rejects) == ([f"https://example.org/{each}" for each in "abc"], [])
    assert (documents[0].text, documents[0].source) == (TEXT, f"{name}:2")
    assert documents[0].kept == {"date": "2026-12-07T09:00:00Z"}


def test_a_page_is_read_as_its_own_file_would_be(tmp_path):
    page = b"<title>News</title><nav><a href=/>Home</a></nav><article><h2>Quay</h2>" + PAGE
    save(tmp_path / "a.warc", response(page))
    save(tmp_path / "b.html", page)
    (first, second), _ = read_all(tmp_path)
    assert (first.text, first.title, first.blocks) == (second.text, second.title, second.blocks)


@pytest.mark.parametrize(
    ("text", "encoding", "kind", "meta"),
    [
        ("Паром уходит в полдень.", "koi8-r", "text/html; charset=KOI8-R", "windows-1251"),
        ("港は静かだ。", "iso2022_jp", 'text/html;charset="ISO-2022-JP"', None),
        ("Паром уходит в полдень.", "cp1251", "text/html", "windows-1251"),
        ("Паром уходит в полдень.", "cp1251", "text/html; charset=utf-8", "windows-1251"),
        (TEXT, "cp1252", "text/html; charset=iso-8859-1", None),
        (TEXT, "utf-8", "text/html; charset=iso-8859-1", None),
        (TEXT, "utf-16", "text/html; charset=nonsense", None),
    ],
)
def test_the_encoding(tmp_path, text, encoding, kind, meta):
    page = (f'<meta charset="{meta}">' if meta else "") + f"<p>{text}</p>"
    [document], _ = read_all(save(tmp_path / "a.warc", response(page.encode(encoding), kind=kind)))
    assert document.text == text


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (chunked(PAGE), ["Transfer-Encoding: chunked"]),
        (chunked(gzip.compress(PAGE)), ["transfer-encoding: chunked", "content-encoding: gzip"]),
        (brotli.compress(PAGE), ["Content-Encoding: br"]),
        (zstd.compress(PAGE), ["Content-Encoding: zstd"]),
        (zlib.compress(PAGE), ["Content-Encoding: deflate"]),
        (zlib.compress(PAGE, wbits=-15), ["Content-Encoding: deflate"]),
        (gzip.compress(PAGE), ["Transfer-Encoding: chunked", "Content-Encoding: gzip"]),
        (PAGE, ["Transfer-Encoding: chunked", "Content-Encoding: gzip"]),
        (chunked(PAGE), ["Transfer-Encoding: chunked", "Content-Encoding: gzip"]),
    ],
    ids=range(9),
)
def test_a_body_as_it_was_sent_or_as_the_crawler_decoded_it(tmp_path, body, headers):
    [document], _ = read_all(save(tmp_path / "a.warc", response(body, *headers)))
    assert document.text == TEXT


@pytest.mark.parametrize(
    ("record", "code"),
    [
        (response(PAGE, more="WARC-Truncated: length\r\n"), "truncated_page"),
        (response(PAGE, "Content-Length: 5000"), "truncated_page"),
        (response(gzip.compress(PAGE)[:-20], "Content-Encoding: gzip"), "bad_record"),
        (response(brotli.compress(PAGE)[:-20], "Content-Encoding: br"), "bad_record"),
        (response(zstd.compress(PAGE)[:-20], "Content-Encoding: zstd"), "bad_record"),
        (response(chunked(PAGE)[:-20], "Transfer-Encoding: chunked"), "bad_record"),
        (response(b"FFFFFFFFFFF\r\n<p>", "Transfer-Encoding: chunked"), "bad_record"),
        (warc_record(b"nonsense\r\n\r\n"), "bad_record"),
        (response(b"<p>Caf\xe9"), "bad_encoding"),
        (response(b"<div></x>" * 5000), "too_deep"),
    ],
    ids=range(10),
)
def test_a_bad_page_is_one_reject_that_names_it(tmp_path, record, code):
    documents, rejects = read_all(save(tmp_path / "a.warc", RECORDS[0] + record + RECORDS[1]))
    assert (ids(documents), places(rejects)) == (URLS[:2], [(2, code)])
    assert rejects[0].message.startswith("https://example.org/: ")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"WARC/1.0", b"W?RC/1.0"),
        (b"Content-Length: ", b"Content-Length: x"),
        (b"Content-Length: 1", b"Content-Length: "),
        (b"Content-Length: 1", b"Content-Length: 3"),
        (b"Content-Length: 1", b"Content-Length: 9999"),
        (b"harbour", b""),
    ],
)
@pytest.mark.parametrize(("name", "pack"), [("a.warc", b"".join), ("a.warc.gz", gzipped)])
def test_a_damaged_record_costs_only_itself(tmp_path, name, pack, old, new):
    data = pack([RECORDS[0], RECORDS[1].replace(old, new), *RECORDS[2:]])
    documents, rejects = read_all(save(tmp_path / name, data))
    assert (ids(documents), places(rejects)) == ([URLS[0], *URLS[2:]], [(None, "damaged_file")])


def test_a_changed_byte_in_a_gzipped_record_costs_only_that_record(tmp_path):
    members = [gzipped([record]) for record in RECORDS]
    for at in [0, 2, *range(10, len(members[1]), 13), len(members[1]) - 5]:
        changed = bytearray(members[1])
        changed[at] ^= 0x11
        data = b"".join([members[0], changed, *members[2:]])
        documents, rejects = read_all(save(tmp_path / "a.warc.gz", data))
        assert ids(documents) == [URLS[0], *URLS[2:]], at
        assert places(rejects) == [(None, "damaged_file")], at


@pytest.mark.parametrize(("name", "pack"), [("a.warc", b"".join), ("a.warc.gz", gzipped)])
def test_a_cut_keeps_the_records_before_it(tmp_path, name, pack):
    first, second = pack(RECORDS[:1]), pack(RECORDS[1:2])
    for length in range(1, len(second) - 16, 23):
        documents, rejects = read_all(save(tmp_path / name, first + second[:length]))
        assert (ids(documents), places(rejects)) == (URLS[:1], [(None, "damaged_file")]), length


def test_a_large_video_is_passed_over_and_a_large_page_is_not(tmp_path):
    large = bytes(33 << 20)
    data = response(large, kind="video/mp4") + response(large) + RECORDS[0]
    documents, rejects = read_all(save(tmp_path / "a.warc", data))
    assert (ids(documents), places(rejects)) == (URLS[:1], [(2, "too_large")])


def test_another_kind_of_file_is_named(tmp_path):
    _, [reject] = read_all(save(tmp_path / "a.warc", PAGE))
    assert "not a web archive, but a web page" in reject.message
