"""References from other files, and the DUC layout. The sample documents are invented."""

import pytest

from structsum.core.errors import StructsumError
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read, read_split
from structsum.corpus.splits import plan_splits
from structsum.storage.listing import list_files
from tests.support.corpus_files import places, read_all, save

DOCUMENTS = [{"key": 1, "text": "A. B."}, {"key": 2, "text": "C. D."}, {"key": 3, "text": "E."}]

WIRE = b"""<DOC>
<DOCNO> AP880101-0001 </DOCNO>
<FILEID>AP-NR-01-01-88</FILEID>
<HEAD>Ferry Runs
Aground</HEAD>
<DATELINE>PORT (AP) </DATELINE>
<TEXT>
   A ferry of Smith & Sons ran aground on
Monday &amp; stayed there.
   ``Nobody is hurt,'' the
captain said.
</TEXT>
</DOC>
"""
PAPER = b"""<DOC><DOCNO>LA010189-0002</DOCNO><HEADLINE><P>TIDE TURNS</P></HEADLINE>
<TEXT><P>
The ferry floated
 free.</P><P>Crowds cheered.</P></TEXT><LP>Help came at dawn.</LP>
<GRAPHIC><P>Photo</P></GRAPHIC></DOC>"""
SPLIT = b"""<DOC><DOCNO>FT911-3</DOCNO>
<HL><s docid="FT911-3" num="1" wdcount="1"> Fares</s></HL><TEXT>
<s docid="FT911-3" num="2" wdcount="2"> Fares rose.</s>
<s docid="FT911-3" num="3" wdcount="2"> Riders
fumed.</s></TEXT></DOC>"""


def abstract(docref, text):
    return f'<SUM\nTYPE="PERDOC"\nDOCREF="{docref}"\nSELECTOR="A">\n{text}\n</SUM>\n'.encode()


@pytest.fixture
def duc(tmp_path):
    save(tmp_path / "duc/d01a/AP880101-0001", WIRE)
    save(tmp_path / "duc/d01a/LA010189-0002", PAPER)
    save(tmp_path / "duc/d02b/docs/AP880101-0001", WIRE)
    save(tmp_path / "duc/d02b/docs/FT911-3", SPLIT)
    first = abstract("AP880101-0001 ", "A ferry ran\naground.")
    save(tmp_path / "duc/d01a/perdocs", first + abstract("NONE-1", "Lost."))
    save(tmp_path / "duc/d02b/perdocs", first + abstract("AP880101-0001", "Nobody was hurt."))
    return tmp_path / "duc"


def test_duc_documents_with_their_abstracts(duc, caplog):
    wire, paper, again, split = read(duc)
    assert (wire.id, wire.title, wire.theme) == ("AP880101-0001", "Ferry Runs Aground", "d01a")
    assert wire.text == (
        "A ferry of Smith & Sons ran aground on Monday & stayed there.\n\n"
        '"Nobody is hurt," the captain said.'
    )
    assert wire.summaries == again.summaries == ("A ferry ran aground.", "Nobody was hurt.")
    assert (again.id, again.theme) == (wire.id, "d02b")
    assert paper.text == "Help came at dawn.\n\nThe ferry floated free.\n\nCrowds cheered."
    assert (paper.title, paper.summaries) == ("TIDE TURNS", ())
    assert (split.title, split.sentences) == ("Fares", ("Fares rose.", "Riders fumed."))
    assert "1 of 2 references found no document, such as 'NONE-1'" in caplog.text


def test_sentence_labels_join_duc_documents_in_every_split(duc, tmp_path):
    labels = [{"id": "AP880101-0001", "sentences": ["One.", "Two."], "extract": [1]}]
    options = ReadOptions(references=save(tmp_path / "labels.jsonl", labels), labelled_only=True)
    [split] = plan_splits(list_files(duc), options, 2)
    found = [(d.text, d.extract, len(d.summaries)) for d in read_split(split, options)]
    assert found == [("One.\nTwo.", (1,), 2)] * 2


def test_a_duc_file_that_is_cut_short_is_damaged(tmp_path):
    documents, rejects = read_all(save(tmp_path / "AP1", PAPER + WIRE[:-30]))
    assert (len(documents), places(rejects)) == (1, [(None, "damaged_file")])


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv", "r.parquet"])
def test_summaries_are_joined_by_id(tmp_path, name):
    rows = [{"id": "2", "summary": "c"}, {"id": "1", "summary": "a"}, {"id": "2", "summary": "d"}]
    documents = read(
        save(tmp_path / "a.jsonl", DOCUMENTS),
        references=save(tmp_path / name, rows),
        id_field="key",
    )
    assert [d.summaries for d in documents] == [("a",), ("c", "d"), ()]


def test_two_folders_of_text_files_are_joined_by_name(tmp_path):
    save(tmp_path / "articles/sport/1.txt", b"A. B.")
    save(tmp_path / "summaries/sport/1.txt", b"A.")
    [document] = read(tmp_path / "articles", references=tmp_path / "summaries")
    assert document.summaries == ("A.",)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "9", "summary": "a"}], "none of the 1 references .*'9'.*'1'"),
        ([{"id": "1", "gist": "a"}], "row 1: no field holds the summary"),
        ([{"summary": "a"}], "--id-field"),
        ([{"id": "1", "summary": 3}], "row 1: summaries must be"),
        (
            [{"id": "1", "sentences": ["A.", "B."], "extract": [n]} for n in (0, 1)],
            "row 2: .*another",
        ),
    ],
)
def test_references_that_cannot_be_used_stop_the_run(tmp_path, rows, message):
    references = save(tmp_path / "r.jsonl", rows)
    with pytest.raises(StructsumError, match=message):
        read_all(save(tmp_path / "a.jsonl", DOCUMENTS), references=references, id_field="key")
