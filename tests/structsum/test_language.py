"""`language` in the library: what it changes, what keeps it, and what refuses another."""

import json

import numpy as np
import pytest

import structsum
from structsum import Document, StructsumError, cli
from structsum.api import training_config
from structsum.features.batch import ABSENT
from structsum.features.featurizer import featurize
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.shard import LocalCorpus
from structsum.learning.training import train_corpus
from tests.support.german import report
from tests.support.runs import flags, json_in, write_lines

METHOD = "structsum:c=1"
DOCUMENTS = [Document(**report(number)) for number in range(12)]


@pytest.fixture(scope="module")
def german():
    return structsum.train(DOCUMENTS, METHOD, language="de")


def test_rouge_matches_stems_and_counts_stop_words():
    pair = ("Die Häuser und die Wälder", "Das Haus und der Wald")
    assert structsum.rouge(*pair)["rouge1"].recall == 1 / 5
    assert structsum.rouge(*pair, language="de")["rouge1"].recall == 3 / 5
    assert structsum.rouge(*pair, language="de", stem=False)["rouge1"].recall == 1 / 5


def test_titles_and_references_get_the_stems_of_the_text():
    document = Document("Die Häuser brennen.", title="Haus", summaries="Haus")
    english, german = (featurize([document], (), language) for language in ("en", "de"))
    assert (english.references.terms[0], german.references.terms[0]) == (ABSENT, 1)
    assert german.vocabulary.in_title.tolist() == [False, True, False]
    assert german.is_content.tolist() == [False, True, True]


def test_a_model_keeps_its_language_and_uses_it_unasked(german, tmp_path, capsys):
    german.save(tmp_path / "de.model")
    loaded, document = structsum.load(tmp_path / "de.model"), Document(**report(99))
    assert (loaded.language, loaded.model_id) == ("de", german.model_id)
    summary = loaded.summarize(document, explain=True)
    assert summary == german.summarize(document, explain=True, language="de")
    assert "warnt" in summary.text
    assert not {"Das", "und", "im"} & {each.word for each in summary.explanation[0].expected_words}
    assert cli.main(["inspect", str(tmp_path / "de.model")]) == 0
    assert "language  de" in capsys.readouterr().out


@pytest.mark.parametrize("other", ["fr", "en"])
def test_a_model_refuses_another_language(german, other):
    for call in (
        lambda: structsum.summarize("Es regnet.", model=german, language=other),
        lambda: german.summarize_many([], language=other),
        lambda: german.score("Es regnet.", language=other),
        lambda: structsum.train(DOCUMENTS, METHOD, init=german, language=other),
    ):
        with pytest.raises(StructsumError, match=f"language de, and cannot be used with {other}"):
            call()


def test_a_model_with_no_language_takes_any_and_stays_as_it_is():
    news, document = structsum.load("news"), DOCUMENTS[0]
    before = news.score(document)
    assert news.score(document, language="de") != before
    assert news.score(document, language="en") == news.score(document) == before
    summary = structsum.summarize(document, model=news, language="de")
    assert [summary] == list(news.summarize_many([document], language="de"))
    assert summary != news.summarize(document)


def test_en_trains_the_model_that_no_language_does():
    ids = [structsum.train(DOCUMENTS, "nb", language=each).model_id for each in (None, "en", "de")]
    assert ids[0] == ids[1] != ids[2]


def test_fine_tuning_keeps_the_language_of_init_or_gives_it_one(german):
    assert structsum.train(DOCUMENTS, METHOD, init=german).language == "de"
    assert training_config(METHOD, None, None, 0, "news", "de").language == "de"


def test_a_checkpoint_of_another_language_is_refused(tmp_path):
    """The two have no stemmer, so the data's digest cannot tell them apart."""

    def train(language):
        config = training_config(METHOD, None, None, 0, None, language)
        corpus = LocalCorpus.of(DOCUMENTS, config.families, language)
        train_corpus(corpus, config, None, Checkpoint(str(tmp_path / "checkpoint"), resume=True))

    train("zh")
    with pytest.raises(StructsumError, match="from a run with other language"):
        train("ja")


def test_the_rouge_command_names_the_language(tmp_path, capsys):
    ours, theirs = (
        write_lines(tmp_path / "a.txt", ["Häuser"]),
        write_lines(tmp_path / "b.txt", ["Haus"]),
    )
    for language, signature, score in (
        ("de", "stem:snowball|language:de|sentences", 1),
        ("zh", "stem:none|language:zh|sentences", 0),
        ("en", "stem:porter|sentences", 0),
    ):
        arguments = flags(candidates=ours, references=theirs, language=language, json=True)
        assert cli.main(["rouge", *arguments]) == 0
        result = json.loads(capsys.readouterr().out)
        assert result["signature"].startswith(signature)
        assert result["scores"]["rouge1"]["fmeasure"]["mean"] == score


def test_compare_gives_every_model_the_one_language(german, tmp_path):
    german.save(tmp_path / "de.model")
    corpus = write_lines(tmp_path / "in.jsonl", map(report, range(12)))
    models = ["news", tmp_path / "de.model"]
    command = ["compare", *flags(input=corpus, models=models, output=tmp_path / "out", sentences=1)]
    assert cli.main([*command, "--language", "fr"]) == 2
    assert cli.main(command) == 0
    result = json_in(tmp_path / "out", "report")
    assert "language:de" in result["settings"]["rouge"]
    summaries = structsum.load("news").summarize_many(DOCUMENTS, sentences=1, language="de")
    expected = [
        structsum.rouge(summary.text, document.summaries, language="de")["rouge1"].fmeasure
        for summary, document in zip(summaries, DOCUMENTS, strict=True)
    ]
    assert result["models"][0]["scores"]["rouge1"]["mean"] == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("together", [False, True])
def test_the_summarize_command_agrees_with_the_library(together, tmp_path, capsys):
    model, text = structsum.load("news"), DOCUMENTS[0].text
    path = write_lines(tmp_path / "a.txt", [text])
    arguments = flags(model="news", language="de", json=True) + ["--together"] * together
    assert cli.main(["summarize", str(path), *arguments]) == 0
    record = json.loads(capsys.readouterr().out)
    english, german = (
        model.digest([text], language=each) if together else model.summarize(text, language=each)
        for each in ("en", "de")
    )
    scores = [each["score"] for each in record["sentences"]]
    assert scores == [each.score for each in german.sentences]
    assert scores != [each.score for each in english.sentences]
    assert record["model_id"] == model.model_id
