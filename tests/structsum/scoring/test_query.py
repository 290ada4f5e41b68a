import json
import math
from dataclasses import replace

import numpy as np
import pytest

import structsum
from structsum import Document, Model, StructsumError
from structsum.cli import main
from structsum.features.arrow import batch_from, documents_from, to_table
from structsum.features.featurizer import featurize
from structsum.scoring import query
from tests.support.runs import write_lines
from tests.support.tiny import FAMILIES, articles, batch_of, content, tiny_documents

TEXT = (
    "The river Arle burst its banks on Monday and flooded four hundred homes in Denby. "
    "Mayor Ada Quill said that the council would open a shelter in the school on the hill. "
    "Engineers blamed the flood on a sluice gate that had rusted shut over the winter. "
    "Insurers expect claims from the flooded homes in Denby to reach nine million pounds. "
    "Trains to the coast were cancelled for the rest of the week after water covered the line. "
    "Farmers upstream moved their cattle to higher fields during the night before the storm."
)
TRAINS = "What did they say about the train?"


NAMED = {
    "WHO": "Doctors from the WHO tested the water in every well of the valley.",
    "US": "Pumps from the US arrived at the harbour on the third day.",
    "May": "The repairs to the old bridge will be finished in May at the earliest.",
}


@pytest.mark.parametrize("asked", ["{}", "{} news", "What about {}?", "{} LATEST NEWS"])
@pytest.mark.parametrize("name", NAMED)
def test_a_name_that_is_spelt_like_a_stop_word_matches(name, asked):
    pronouns = " People who wrote to us may stay."
    text = " ".join([TEXT + pronouns, *NAMED.values()])
    assert structsum.summarize(text, query=asked.format(name), sentences=1).text == NAMED[name]
    assert not structsum.summarize(TEXT + pronouns, query=asked.format(name)).query_matched


def test_a_stop_word_in_a_question_matches_no_name():
    text = " ".join(NAMED.values())
    assert not structsum.summarize(text, query="May I ask who told us?").query_matched
    assert structsum.summarize(text, query="who").query_matched


@pytest.mark.parametrize(
    ("asked", "written"),
    [("US", "U.S."), ("U.S.", "US"), ("the u.s.", "U.S."), ("AI", "A.I."), ("NATO", "N.A.T.O.")],
)
def test_an_acronym_matches_with_dots_or_without(asked, written):
    other = f"{TEXT} Doctors from the U.N. tested the water in every well of the valley."
    wanted = f"Pumps from the {written} team arrived at the harbour on the third day."
    assert structsum.summarize(f"{other} {wanted}", query=asked, sentences=1).text == wanted
    assert structsum.load("lead").digest([other, wanted], query=asked, sentences=1).text == wanted
    assert not structsum.summarize(other, query=asked).query_matched


def test_an_acronym_with_dots_counts_beside_other_words():
    pumps = [f"Pumps from the {who} team arrived on the third day." for who in ("Dutch", "U.K.")]
    text = " ".join([TEXT, *pumps])
    assert structsum.summarize(text, model="lead", query="UK pumps", sentences=1).text == pumps[1]


def test_a_keyword_counts_though_an_unreviewed_stop_list_has_it():
    lines = ["Rzeka wylała w nocy.", "Most zamknięto w piątek.", "Most budowano przez cały rok."]

    def answer(asked):
        document = Document(sentences=lines)
        summary = structsum.summarize(
            document, model="lead", query=asked, language="pl", sentences=1
        )
        return summary.query_matched and summary.text

    assert list(map(answer, ["rok", "most rok", "most", "w"])) == [*lines[2:] * 2, lines[1], False]


def test_bm25_is_that_of_the_formula():
    documents = [replace(each, query="the owl or a cow, yak") for each in tiny_documents(1, 20)]
    expected = []
    for lines in (each.sentences for each in documents):
        usual = np.mean([len(line.split()) for line in lines])
        for line in lines:
            expected.append(0)
            for word in ("owl", "cow"):
                holding, count = sum(word in each for each in lines), content(line).count(word)
                rarity = math.log(1 + (len(lines) - holding + 0.5) / (holding + 0.5))
                damping = 1.2 * (0.25 + 0.75 * len(line.split()) / usual)
                expected[-1] += rarity * count * 2.2 / (count + damping)
    assert any(expected)
    assert query.bm25(batch_of(documents)) == pytest.approx(expected)


def test_a_match_fades_twice_as_fast_backwards_and_stays_in_its_document():
    batch = batch_of([Document(sentences=["An owl."] * size) for size in (400, 3)])
    spread = query._spread_to_neighbours(1.0 * (np.arange(403) == 390), batch)
    after = np.arange(400) - 390
    assert spread[:400] == pytest.approx(np.exp(-np.maximum(after, -2 * after) / 10))
    assert not spread[400:].any()


@pytest.mark.parametrize("name", ["general", "news", "lead", "lsa"])
@pytest.mark.parametrize("budget", [{"sentences": 2}, {"words": 36}, {"ratio": 0.4}], ids=str)
def test_the_summary_answers_the_query(name, budget):
    for asked, word in ((TRAINS, "Trains"), ("cattle", "Farmers")):
        summary = structsum.summarize(TEXT, model=name, query=asked, **budget)
        assert word in summary.text
        assert summary.query_matched is summary.to_dict()["query_matched"] is True


def test_a_query_works_under_auto_and_in_another_language():
    assert "Trains" in structsum.summarize(TEXT, query=TRAINS, sentences="auto").text
    text = "Der Fluss stieg am Montag stark an. Die Zeitungen berichteten erst am Freitag davon."
    assert not structsum.summarize(text, query="Zeitung").query_matched
    assert structsum.summarize(text, query="Zeitung", language="de").query_matched
    assert not structsum.summarize(text, query="der", language="de").query_matched


@pytest.mark.parametrize("asked", ["zebras", "What did they say about zebras?", "the of?", "?"])
def test_a_query_that_matches_nothing_gives_the_plain_summary_and_says_so(asked):
    plain, summary = (structsum.summarize(TEXT, query=q, explain=True) for q in (None, asked))
    assert summary == replace(plain, query_matched=False)
    assert "query_matched" not in plain.to_dict()
    assert "matches nothing" in summary._repr_html_()


def test_a_match_that_is_over_the_budget_is_not_passed_off_as_an_answer():
    plain, summary = (structsum.summarize(TEXT, query=q, words=16) for q in (None, TRAINS))
    assert plain.sentences
    assert summary == replace(plain, query_matched=False)


def test_a_framing_word_counts_when_it_is_all_that_is_asked():
    assert structsum.summarize(TEXT, query="said").query_matched


@pytest.mark.parametrize("name", ["general", "lead"])
def test_explanations_show_the_querys_share(name):
    summary = structsum.summarize(TEXT, model=name, query=TRAINS, sentences=2, explain=True)
    shares = {}
    for sentence, why in zip(summary.sentences, summary.explanation, strict=True):
        assert sum(each.value for each in why.contributions) == pytest.approx(sentence.score)
        shares[why.index] = sum(each.value for each in why.contributions if each.name == "query")
    assert shares.pop(4) > 10 * shares.popitem()[1] >= 0


def test_each_document_has_its_own_query_unless_the_call_has_one():
    model = structsum.load("general")
    documents = [Document(TEXT, query=each) for each in ("cattle", None, " ", "zebras", TRAINS)]
    documents.append(Document("", query="cattle"))
    summaries = list(model.summarize_many(documents))
    assert summaries == list(map(model.summarize, documents))
    assert [each.query_matched for each in summaries] == [True, None, None, False, True, False]
    assert set(model.summarize_many(documents[:5], query=TRAINS)) == {summaries[4]}
    with pytest.raises(StructsumError, match="query must be a string, not list"):
        model.summarize_many(documents, query=["cattle"])


def test_a_digest_answers_a_query_from_whichever_document_has_the_answer():
    model, texts = structsum.load("general"), [each.text for each in articles(4)] + [TEXT]
    digest = model.digest(texts, query="cattle", sentences=2, explain=True)
    assert "cattle" in digest.text
    assert "cattle" not in model.digest(texts, sentences=2).text
    asked_of_one = [Document(texts[0], query="cattle"), *texts[1:]]
    assert model.digest(asked_of_one, sentences=2, explain=True) == digest
    assert model.digest(texts, query="zebras") == replace(model.digest(texts), query_matched=False)


def test_a_column_is_a_query_only_when_it_is_named(tmp_path):
    path = tmp_path / "in.jsonl"
    write_lines(path, [{"id": 1, "text": TEXT, "query": "cattle"}, {"id": 2, "text": TEXT}])
    assert [each.query for each in structsum.read(path)] == [None, None]
    assert [each.query for each in structsum.read(path, query_field="query")] == ["cattle", None]
    with pytest.raises(StructsumError, match="correct --query-field"):
        list(structsum.read(path, query_field="question"))


def test_stored_features_keep_the_query_in_their_language():
    documents = [Document("Die Zeitungen kamen.", query="Zeitung"), Document(TEXT)]
    batch = featurize(documents, FAMILIES, "de")
    table = to_table(documents, batch, "de")
    assert documents_from(table) == documents
    assert np.flatnonzero(batch_from(table, FAMILIES).vocabulary.in_query).tolist() == [1]


def test_training_chooses_the_weight_on_the_queries_and_the_model_keeps_it(tmp_path):
    def asked(documents):
        """Each reference is the sentence that the query names, wherever that is."""
        for number, each in enumerate(documents):
            lines = [sentence.text for sentence in structsum.load("lead").score(each)]
            answer = lines[number % len(lines)]
            yield replace(each, summaries=[answer], query=answer)

    timid = Model(replace(structsum.load("news").content, query_weight=0.01))
    training, held_out = list(asked(articles(12))), list(asked(articles(20, 12)))
    model = structsum.train(training, sentences=1, validation=held_out, init=timid)
    assert model.content.query_weight == model.record["held_out"]["query_weight"] >= 1
    assert model.record["held_out"]["model"]["rouge1"] > 0.9
    timid.save(tmp_path / "timid.model")
    assert structsum.load(tmp_path / "timid.model").content.query_weight == 0.01
    assert "Trains" not in timid.summarize(TEXT, query=TRAINS, sentences=2).text


def test_the_command_takes_a_query_and_warns_when_it_matches_nothing(tmp_path, capsys):
    (path := tmp_path / "flood.txt").write_text(TEXT)
    assert main(["summarize", str(path), "--query", TRAINS, "--json"]) == 0
    assert (
        json.loads(capsys.readouterr().out)["summary"]
        == structsum.summarize(TEXT, query=TRAINS).text
    )
    assert main(["summarize", str(path), "--query", "zebras", "--together"]) == 0
    assert "the query matches nothing" in capsys.readouterr().err


@pytest.mark.parametrize("call", ["summarize", "digest"])
def test_a_short_answer_is_not_dropped_as_filler(call):
    answer = "A zookeeper moved two giraffes to a barn uphill."
    text = TEXT.replace("Farmers", f"{answer} Farmers")
    summarize = getattr(structsum.load("general"), call)
    for words in range(20, 70, 2):
        summary = summarize(text if call == "summarize" else [text], query="giraffes", words=words)
        assert answer in summary.text, words
