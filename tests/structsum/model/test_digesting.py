import json
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest

import structsum
from structsum import Document, Model, StructsumError
from structsum.cli import main
from structsum.features.featurizer import featurize
from structsum.features.pool import Pool
from structsum.methods import parse_method
from structsum.model.digesting import digest_batch, first_leads
from structsum.selection.budget import Budget
from structsum.selection.pooled import SAME_FACT_FRACTION
from tests.support.tiny import articles, batch_of, content, tiny_documents

FLOOD = [
    "The river Arle burst its banks on Monday and flooded four hundred homes in Denby. "
    "Mayor Ada Quill opened a shelter in the school on the hill. "
    "She said that the council would pay for every ruined carpet and cooker.",
    "Four hundred homes in Denby were flooded on Monday when the river Arle burst its banks. "
    "Engineers blamed a sluice gate that had rusted shut over the winter. "
    "But repairs cannot begin until the water falls, perhaps on Friday.",
    "Trains between Denby and the coast were cancelled after the Arle covered the line. "
    "Farmers upstream moved their cattle to higher fields during the night.",
]
WIRE = (
    "A rare white otter was seen swimming past the flooded bakery in Mill Lane on Monday. "
    "Wildlife officers asked residents to keep their dogs away from the animal."
)
BUDGETS = [{"sentences": 2}, {"words": 40}, {"characters": 200}, {"ratio": 0.3}]


@pytest.fixture(scope="module")
def model():
    """A bundled model's weights, under the rules that a model is trained with today."""
    return Model(replace(structsum.load("news").content, rules=parse_method("structsum").rules))


@pytest.mark.parametrize("budget", [*BUDGETS, {"sentences": "auto"}], ids=str)
def test_sentences_are_traced_to_their_documents_in_any_order(model, budget):
    results = set()
    for texts in permutations(FLOOD):
        digest = model.digest(texts, **budget)
        assert all(texts[s.document][s.start : s.end] == s.text for s in digest.sentences)
        results.add(tuple((s.text, s.index, s.score, s.rank) for s in digest.sentences))
    assert len(results) == 1
    assert 0 < len(digest.sentences) <= (2 if budget == BUDGETS[0] else 7)
    assert len(digest.text) <= budget.get("characters", 1000)
    words = len(" ".join(FLOOD).split())
    assert len(digest.text.split()) <= budget.get("words", budget.get("ratio", 1) * words)


@pytest.mark.parametrize("name", ["news", "lead", "lsa"])
def test_no_fact_comes_twice_even_when_there_is_room(name):
    text = structsum.load(name).digest([*FLOOD, *FLOOD], sentences=50).text
    assert text.count("burst its banks") == text.count("cattle") == 1


def test_no_two_sentences_share_most_of_their_words(model):
    for seed in range(10):
        digest = model.digest(tiny_documents(seed), sentences=20)
        bags = [set(content(each.text)) for each in digest.sentences]
        assert len(bags) > 1
        for one, other in combinations(filter(None, bags), 2):
            assert len(one & other) < SAME_FACT_FRACTION * min(len(one), len(other))


def test_what_several_sources_say_comes_first(model):
    assert "burst its banks" in model.digest([WIRE, *FLOOD], sentences=1).text


def test_copies_of_a_story_count_as_one_source(model):
    copies = [WIRE, WIRE.partition(" Wildlife")[0], WIRE.replace("rare", "shy")] * 4
    once, often = (model.digest([*FLOOD, WIRE, *more], sentences=1) for more in ([], copies))
    assert often == once


def test_a_sentence_leans_only_on_one_of_its_own_document(model):
    before = {"She": "Mayor Ada", "But": "Engineers blamed"}
    leaned = 0
    for size in range(1, 8):
        lines = ["", *model.digest(FLOOD, sentences=size).text.split("\n")]
        for previous, line in pairwise(lines):
            assert previous.startswith(before.get(line[:3], ""))
            leaned += line[:3] in before
    assert leaned


def test_a_document_of_boilerplate_is_not_quoted(model):
    texts = ["Sign up for our daily newsletter about the Denby area.", WIRE]
    assert {each.document for each in model.digest(texts, sentences=9).sentences} == {1}


def test_a_quotation_is_not_taken_without_its_speaker(model):
    quoted = '"The Arle flooded four hundred homes, ruined Denby and shut the school. We are lost."'
    assert "ruined Denby" not in model.digest([quoted, *FLOOD[1:]], sentences=4).text


def test_the_pooled_values_are_the_mean_over_the_sources():
    documents = tiny_documents(3, 9, (4, 7))
    documents.insert(2, documents[0])
    pool = Pool(batch_of(documents), np.array([0, 4, 10]))
    assert np.flatnonzero(~pool.is_source).tolist() == [2]
    own, pooled = pool.documents.unigrams, pool.joined.unigrams
    expected = []
    for group in (documents[:2] + documents[3:4], documents[4:]):
        counts = Counter(word for each in group for word in each.text.split())
        expected += [count / len(group) for count in counts.values()]
    assert pool.mean_over_sources(own.count[None], own, pooled)[0] == pytest.approx(expected)


def test_a_group_has_the_same_digest_in_any_batch(model):
    groups = [articles(3), [Document("")], list(map(Document, FLOOD)), articles(2, 1)]
    documents = [each for group in groups for each in group]
    offsets, budget = np.cumsum([0, *map(len, groups)]), Budget("words", 50)
    batch = featurize(documents, model.families)
    together = digest_batch(model.content, documents, batch, offsets, budget, explain=True)
    assert together == [model.digest(group, words=50, explain=True) for group in groups]
    leads = structsum.load("lead").summarize_many([group[0] for group in groups], words=50)
    assert [s.text for s in first_leads(documents, batch, offsets, budget)] == [
        s.text for s in leads
    ]


def test_explanations_add_up_and_name_each_word_once(model):
    digest = model.digest(FLOOD, sentences=4, explain=True)
    for sentence, why in zip(digest.sentences, digest.explanation, strict=True):
        assert (why.document, why.index) == (sentence.document, sentence.index)
        assert sum(each.value for each in why.contributions) == pytest.approx(sentence.score)
    words = [each.word for why in digest.explanation for each in why.expected_words]
    assert len(words) == len(set(words)) > 0


def test_nothing_to_digest_and_wrong_calls(model):
    assert model.digest([]).status == model.digest(["", " "]).status == "empty_document"
    assert model.digest(["", WIRE], words=2).status == "nothing_fits"
    with pytest.raises(StructsumError, match="put a text in a list"):
        model.digest(WIRE)
    with pytest.raises(StructsumError, match="no extract"):
        model.digest(FLOOD, sentences="gold")
    with pytest.raises(StructsumError, match="no expected reference"):
        structsum.load("lead").digest(FLOOD, sentences="auto")


def test_an_ordinary_summary_names_no_document(model):
    assert 'document":' not in json.dumps(model.summarize(WIRE, explain=True).to_dict())


def test_the_command_cites_each_file_and_goes_on_without_a_missing_one(tmp_path, capsys):
    paths = [tmp_path / f"{name}.txt" for name in "abc"]
    for path, text in zip(paths, FLOOD, strict=True):
        path.write_text(text)
    command = ["summarize", "--together", "--model", "news", *map(str, paths)]
    assert main([*command, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["summary"] == structsum.load("news").digest(FLOOD).text
    assert all(str(paths[each["document"]]) in each["source"] for each in record["sentences"])
    assert main([*command, "missing.txt"]) == 1
    lines = [f"{each['text']} [{each['id']}]" for each in record["sentences"]]
    assert capsys.readouterr().out.splitlines() == lines
