import gzip
import io
import tracemalloc

import pytest

from structsum.corpus.reading import read
from tests.support.corpus_files import places, read_all, save
from tests.support.document_files import zipped
from tests.support.message_files import ADA, mailbox, message
from tests.support.reading import labelled

QUESTION = "Can the crane be moved before the regatta in June?"


def sent(text, name, hour, **more):
    more = {"Date": f"Mon, 7 Dec 2026 {hour:02}:00:00 +0000", "Message_ID": f"<{name}@x>"} | more
    return message(text, **more)


def texts(documents):
    return [document.text.split("\n\n") for document in documents]


THREADS = mailbox(
    sent("Third.", "c", 11, References="<a@x>\t<b@x>"),
    sent("Other.", "z", 10, subject="The ferry"),
    sent("Second.", "b", 14, In_Reply_To="<a@x>", Date="Mon, 7 Dec 2026 14:00:00 +0400"),
    sent("First.", "a", 9, sender=ADA, subject="The quay"),
    sent("One answer.", "m", 12, In_Reply_To="<lost@x>"),
    message("Another.", In_Reply_To="<lost@x>"),
    message("No id."),
    message("None either."),
)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.mbox", THREADS),
        ("a.mbox", THREADS.replace(b"\n", b"\r\n")),
        ("a.mbox", b"\xef\xbb\xbf" + THREADS),
        ("a.mbox", THREADS.replace(b"sender@example.org Mon Dec  7 09:00:00 2026", b"")),
        ("a.mbox", THREADS.replace(b"09:00:00 2026\n", b"09:00:00 +0000 2026\n")),
        ("a.mbox.gz", gzip.compress(THREADS)),
        ("a.zip", zipped({"Takeout/a.mbox": THREADS})),
    ],
    ids=range(7),
)
def test_threads_are_in_order_of_date(tmp_path, name, data):
    documents, rejects = read_all(save(tmp_path / name, data))
    assert (texts(documents), rejects) == (
        [
            ["First.", "Second.", "Third."],
            ["Other."],
            ["One answer.", "Another."],
            ["No id."],
            ["None either."],
        ],
        [],
    )
    assert [block.speaker for block in documents[0].blocks] == ["Ada Quill", "Bo Renn", "Bo Renn"]
    assert documents[0].title == "The quay"
    assert [document.id.rpartition(":")[2] for document in documents] == list("42578")


def test_from_memory_with_the_first_messages_fields():
    documents = read(io.BytesIO(THREADS), input_format="mbox", keep_fields=["from", "date"])
    assert next(documents).kept == {"from": ADA, "date": "2026-12-07T09:00:00+00:00"}


def test_messages_that_answer_each_other_are_one_thread(tmp_path):
    data = mailbox(sent("A.", "a", 9, References="<b@x>"), sent("B.", "b", 10, References="<a@x>"))
    assert texts(read_all(save(tmp_path / "a.mbox", data))[0]) == [["A.", "B."]]


def test_a_line_that_opens_with_from_stays_in_its_message(tmp_path):
    body = "From 10:00 we meet in 2027.\nAgenda: boats.\n\n>From here on, all is well."
    [document], _ = read_all(save(tmp_path / "a.mbox", mailbox(message(body))))
    assert document.text.split() == body.replace(">", "").split()


def test_nothing_is_said_twice(tmp_path):
    question = sent(QUESTION, "a", 9, sender=ADA)
    forward = f"Over to you.\n\n---------- Forwarded message ---------\nFrom: {ADA}\n\n{QUESTION}"
    answer = sent(forward, "b", 10, subject="Fwd: The quay", References="<a@x>")
    answer.add_attachment(b"%PDF-", "application", "pdf", filename="plan.pdf")
    [document], _ = read_all(save(tmp_path / "a.mbox", mailbox(question, question, answer)))
    assert [kind for kind, text in labelled(document) if text == QUESTION] == [
        "paragraph",
        "quoted",
    ]
    assert document.notes.attachments == 1


def test_a_message_that_thunderbird_has_deleted_is_left_out(tmp_path):
    data = mailbox(
        message("Gone.", X_Mozilla_Status="0009"), message("Here.", X_Mozilla_Status="0001")
    )
    assert texts(read_all(save(tmp_path / "a.mbox", data))[0]) == [["Here."]]


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (b"Message-ID: <b@x>\nIn-Reply-To: <a@x>\n\nsecret \xff", "bad_encoding"),
        (b"Message-ID: <b@x>\nContent-Type: multipart/mixed; boundary=x\n\nsecret", "damaged_file"),
        (b"\0\xff secret", "wrong_format"),
        (bytes(sent("secret " * 200, "b", 10, References="<z@x>")), "too_large"),
    ],
)
def test_a_bad_message_costs_only_itself(tmp_path, bad, code):
    data = mailbox(sent("First.", "a", 9), bad, sent("Third.", "c", 11, References="<a@x> <b@x>"))
    documents, rejects = read_all(save(tmp_path / "a.mbox", data), max_record_size=1000)
    assert (texts(documents), places(rejects)) == ([["First.", "Third."]], [(2, code)])
    assert "secret" not in rejects[0].message


def test_a_thread_past_the_size_limit_is_one_reject(tmp_path):
    long = [sent(f"{n} " * 300, str(n), 9, References="<a@x>") for n in range(3)]
    data = mailbox(*long, sent("Short.", "z", 10))
    documents, rejects = read_all(save(tmp_path / "a.mbox", data), max_record_size=1000)
    assert (texts(documents), places(rejects)) == ([["Short."]], [(1, "too_large")])


def test_the_whole_messages_before_a_cut_are_read(tmp_path):
    data = gzip.compress(mailbox(message("First."), message("Second, and cut short. " * 9)), 0)
    documents, rejects = read_all(save(tmp_path / "a.mbox.gz", data[:-50]))
    assert (texts(documents), places(rejects)) == ([["First."]], [(None, "damaged_file")])


@pytest.mark.parametrize("data", [b"Notes.\n", b"From me\nto you.", THREADS.replace(b"\n", b"\r")])
def test_another_kind_of_file_is_refused(tmp_path, data):
    assert places(read_all(save(tmp_path / "a.mbox", data))[1]) == [(None, "wrong_format")]


def test_memory_does_not_grow_with_the_text(tmp_path):
    one = bytes(message("The tide turned at noon, and the boats went out. " * 1000))

    def peak(count):
        path = save(tmp_path / "a.mbox", mailbox(*[one] * count))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read(path)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    list(read(io.BytesIO(mailbox(one)), input_format="mbox"))  # so that imports are not counted
    assert peak(20) - peak(2) < 5 * len(one)
