"""A reader's passages become a text with blocks, and each sentence gets its place from them."""

import dataclasses
import json

import pytest

import structsum
from structsum import Document, StructsumError, cli
from structsum.core.blocks import Notes
from structsum.corpus.parsed import Parsed, Passage
from structsum.features import arrow
from structsum.features.featurizer import featurize
from tests.support.reading import labelled, quotable

REPORT = [
    Passage("Harbour Board", "front_matter", page=1),
    Passage(" Costs\n", "heading", 2, page=1),
    Passage("  "),
    Passage("It is dear. The cafe\u0301 on the quay", page=1),
    Passage(" must close. It opens in May.", page=2, continues=True),
    Passage("Figure 1: The quay.", "caption", page=2),
    Passage("Mend it", "item", 1, page=3, speaker="Bo", time=0.0),
]


def document_of(passages, **more):
    text, blocks = Parsed(passages).laid_out()
    return Document(text, marked_blocks=blocks, **more)


def test_a_paragraph_that_goes_on_is_parted_between_two_sentences():
    assert labelled(document_of(REPORT)) == [
        ("front_matter", "Harbour Board"),
        ("heading", "Costs"),
        ("paragraph", "It is dear. The cafe\u0301 on the quay must close."),
        ("paragraph", "It opens in May."),
        ("caption", "Figure 1: The quay."),
        ("item", "Mend it"),
    ]


def test_each_sentence_has_its_place_in_any_batch():
    documents = ["Plain text.", document_of(REPORT), Document(sentences=["Given."])]
    _, summary, _ = structsum.load("lead").summarize_many(documents, sentences=99)
    assert [(x.text[:8], x.section, x.page, x.speaker, x.time) for x in summary.sentences] == [
        ("Costs", None, 1, None, None),
        ("It is de", "Costs", 1, None, None),
        ("The cafe", "Costs", 1, None, None),
        ("It opens", "Costs", 2, None, None),
        ("Mend it", "Costs", 3, "Bo", 0.0),
    ]
    assert "speaker" not in summary.to_dict()["sentences"][0]


def test_a_document_of_nothing_but_a_table_is_still_summarized():
    rows = [Passage("Tea 2", "table"), Passage("Buns 3", "table")]
    assert quotable(document_of(rows)) == "Tea 2 Buns 3"
    assert structsum.summarize(document_of([])).status == "empty_document"


def test_the_fraction_that_is_not_quoted():
    table, prose = Passage("x" * 30, "table"), Passage("It rained.")
    batch = featurize([document_of([table, prose]), document_of([table]), Document("")], ())
    assert batch.unquotable_fractions.tolist() == [0.75, 0, 0]


def test_a_replys_history_and_signature_are_not_missed():
    history, reply = Passage("x" * 90, "quoted"), Passage("It rained.")
    rest = [Passage("x" * 90, "signature"), Passage("x" * 30, "table")]
    batch = featurize([document_of([reply, history]), document_of([reply, history, *rest])], ())
    assert batch.unquotable_fractions.tolist() == [0, 0.75]


def test_stored_features_keep_blocks_and_notes():
    talk = Document("Ann: Is it fixed?\nBo: No.\nAnn: Oh.")
    documents = [document_of(REPORT, notes=Notes(2, 1)), talk, document_of([])]
    batch = featurize(documents, ())
    table = arrow.to_table(documents, batch)
    assert arrow.documents_from(table) == documents
    assert table["blocks"].to_pylist()[1]["times"] == [None] * 3
    stored = arrow.batch_from(table, ()).blocks
    assert list(stored.rows(slice(None))) == [x for each in documents for x in each.blocks]
    assert stored.sizes.tolist() == batch.blocks.sizes.tolist()


def test_blocks_are_not_carried_over_to_another_text():
    with pytest.raises(StructsumError, match="not those of this text"):
        dataclasses.replace(document_of(REPORT), text="Another text.")


def test_the_command_shows_how_a_file_was_read(tmp_path, capsys):
    path = tmp_path / "a.md"
    path.write_text("# Quay\n\n## Costs\n\nIt is dear.\n\n```\nprint('the cost of the quay')\n```")
    assert cli.main(["summarize", str(path), "--blocks"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "title Quay"
    assert lines[-3:] == [
        "heading 2 Costs",
        "paragraph It is dear.",
        "(code) print('the cost of the quay')",
    ]
    assert cli.main(["summarize", str(path), "--json", "--keep-text", "--model", "lead"]) == 0
    printed = capsys.readouterr()
    record = json.loads(printed.out)
    sentence = record["sentences"][-1]
    assert (record["title"], sentence["section"]) == ("Quay", "Costs")
    assert record["text"][sentence["start"] : sentence["end"]] == "It is dear."
    assert "most of its text may not be quoted" in printed.err
