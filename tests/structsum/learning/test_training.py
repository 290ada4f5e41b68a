import logging
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import structsum
from structsum import Document, StructsumError
from structsum.api import COMPARED, training_config
from structsum.core.errors import CollapseError
from structsum.learning import sampling, solver, training
from structsum.learning.checkpoint import Checkpoint
from structsum.learning.shard import LocalCorpus, Shard
from structsum.learning.structural import Coordinator
from structsum.learning.training import train_corpus
from structsum.learning.validation import choose_factor
from structsum.reports.model_text import held_out_lines
from structsum.scoring.space import EXPECTED
from tests.support.tiny import articles, tiny_documents

METHOD = "structsum:c=0.5"


@pytest.fixture(scope="module")
def model():
    """It holds a tenth out, as a larger corpus would."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "FEWEST_TO_SPLIT", 10)
        return structsum.train(articles(60), METHOD)


@pytest.fixture
def tenth_held_out(monkeypatch):
    monkeypatch.setattr(training, "FEWEST_TO_SPLIT", 10)


def test_it_learns_what_the_references_prefer(model):
    for summary in model.summarize_many(articles(10, start=100)):
        assert [line.split()[0] for line in summary.text.split("\n")] == ["Officials"] * 2


def test_only_the_later_solves_search_the_whole_corpus(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SAMPLED", (20, 10**6))
    searched = []

    def plane(shard, point, real=Shard.plane):
        searched.append((answer := real(shard, point)).documents)
        return answer

    monkeypatch.setattr(Shard, "plane", plane)
    model = structsum.train(articles(54), METHOD, validation=articles(6, start=200))
    first, *later = map(len, model.record["solves"])
    assert searched == [20] * first + [54] * sum(later)
    assert model.summarize(articles(1, start=100)[0]).text.count("Officials") == 2


def test_the_held_out_score_is_the_public_rouge():
    held_out = articles(8, start=100)
    model = structsum.train(articles(20), METHOD, sentences=3, validation=held_out)
    record = model.record["held_out"]
    assert model.record["documents"] == 20
    assert list(record["others"]) == list(COMPARED)
    for name, means in (
        {"model": record["model"], "lead": record["lead"]} | record["others"]
    ).items():
        system = model if name == "model" else structsum.load(name)
        summaries = system.summarize_many(held_out, sentences=3)
        scores = [
            structsum.rouge(s.text, d.summaries) for s, d in zip(summaries, held_out, strict=True)
        ]
        for measure, mean in means.items():
            assert mean == pytest.approx(np.mean([each[measure].fmeasure for each in scores]))


def test_the_order_of_the_documents_does_not_matter_but_the_seed_does(model, tenth_held_out):
    shuffled = random.Random(0).sample(articles(60), 60)
    assert structsum.train(shuffled, METHOD).model_id == model.model_id
    assert structsum.train(shuffled, METHOD, seed=1).model_id != model.model_id


@pytest.mark.parametrize("budget", [{"words": 30}, {"characters": 170}, {"ratio": 0.25}])
def test_it_trains_under_a_budget_of_length_and_keeps_it(budget):
    model = structsum.train(articles(30), METHOD, validation=articles(4, start=200), **budget)
    [document] = articles(1, start=100)
    assert model.summarize(document) == model.summarize(document, **budget)
    assert model.summarize(document).text.count("Officials") == 2


def test_the_tenth_that_was_held_out_is_trained_on_in_the_end(model):
    assert (model.record["documents"], model.record["held_out"]["documents"]) == (60, 6)
    assert model.content.scorer.encoder.expected.counts.tables.max() == pytest.approx(0.8 * 60)


def test_one_reference_gives_the_expected_reference_alone_and_a_warning(verdict):
    scores = structsum.train(articles(1)).content.scorer.scores_by_feature
    assert np.flatnonzero(scores).tolist() == list(range(EXPECTED.start, EXPECTED.stop))
    assert "too few documents are held out (0)" in verdict.text


def test_twenty_references_get_a_verdict_by_cross_validation():
    documents = articles(20, with_extract=True)
    model = structsum.train(documents)
    held_out, lines = model.record["held_out"], list(held_out_lines(model.record))
    assert (model.record["documents"], held_out["documents"], held_out["folds"]) == (20, 20, 5)
    assert lines[0].startswith("on 20 held-out documents, in 5 folds")
    assert lines[-1].startswith("use ")
    assert structsum.train(documents[::-1]).model_id == model.model_id


def test_cross_validation_scores_no_document_by_a_model_that_saw_it_or_its_copy():
    """Random extracts can be learned by heart, and foretold no better than by chance."""
    documents = tiny_documents(0, count=12, sentences=(10, 10))
    model = structsum.train(documents * 3, "lr:c=1000,features=rich")
    picked = [[s.index for s in each.sentences] for each in model.summarize_many(documents)]
    assert np.mean([a == sorted(d.extract) for a, d in zip(picked, documents, strict=True)]) > 0.9
    assert model.record["held_out"]["model"]["extract_f1"] < 0.5


def test_learned_weights_that_do_worse_than_the_prior_are_not_kept(monkeypatch):
    """A training whose solver is made to return the opposite of what it learned."""
    system = Coordinator.system
    monkeypatch.setattr(
        Coordinator, "system", lambda self, state: system(self, replace(state, start=-state.start))
    )
    model = structsum.train(articles(12), METHOD, validation=articles(12, start=100))
    held_out = model.record["held_out"]
    assert held_out["model"] == held_out["tried"]["prior"]
    assert held_out["tried"]["learned"]["rouge1"] < held_out["model"]["rouge1"]
    assert np.count_nonzero(model.content.scorer.scores_by_feature) == 2


def test_it_says_which_model_to_use():
    model = structsum.train(articles(20), "lr:c=1", validation=articles(12, start=100))
    assert list(held_out_lines(model.record))[-1].startswith("use this model: it beats the next")


def test_a_solve_that_runs_out_of_rounds_is_a_warning(verdict, monkeypatch):
    monkeypatch.setattr("structsum.learning.structural.solve", partial(solver.solve, most_rounds=4))
    structsum.train(articles(9), "svm-map:c=1")
    assert "pass 1 stopped at its limit of 4 rounds" in verdict.text


@pytest.mark.parametrize(
    ("extracts", "cause"),
    [([[0], [1], [2]], "features li-position cannot tell"), ([[0, 1, 2]], "takes every sentence")],
)
def test_a_collapse_is_an_error_that_names_its_cause(extracts, cause):
    lines = ["ant bee", "cow dog", "elk fox"]
    contradictory = [Document(sentences=lines, extract=each) for each in extracts]
    with pytest.raises(CollapseError, match=cause):
        structsum.train(contradictory, "indstr-svm:c=1,constraints=none")


def test_a_tiny_c_is_no_collapse():
    model = structsum.train(articles(12, with_extract=True), "structsum:c=0.0001")
    assert model.content.scorer.scores_by_feature.any()


@pytest.fixture
def verdict(caplog):
    """The commands keep our log from the root logger, where caplog listens."""
    logger = logging.getLogger("structsum.learning")
    logger.addHandler(caplog.handler)
    yield caplog
    logger.removeHandler(caplog.handler)


def test_a_model_no_better_than_lead_is_a_warning(verdict):
    leading = [
        Document(sentences=d.sentences, extract=[0, 1]) for d in articles(20, with_extract=True)
    ]
    structsum.train(leading, "lr:c=1", validation=leading)
    assert "use lead: this model is no better than LEAD" in verdict.text
    assert "raise the budget" not in verdict.text


def test_a_budget_that_no_sentence_fits_is_a_warning(verdict):
    structsum.train(articles(20, with_extract=True), "lr:c=1", words=2)
    assert "no sentence fits in 2 words in 20 of the 20 held-out documents" in verdict.text


def test_c_leaves_its_start_only_on_clear_evidence_or_a_collapse():
    noise = np.random.default_rng(0).normal(size=(3, 50, 1))

    def scores(bonus, collapsed=()):
        def at(factor):
            if factor in collapsed:
                raise CollapseError
            return noise[[1, 0.25, 4].index(factor)] + bonus * (factor == 4)

        return at

    assert choose_factor(scores(0.1)) == 1
    assert choose_factor(scores(2)) == 4
    assert choose_factor(scores(2, collapsed=(1, 4))) == 0.25


class Killed(Exception):
    pass


class Fatal(Checkpoint):
    """Dies in the second solve of the first fit or of the second, just after saving."""

    in_second_fit = False

    def save(self, state):
        if state.solves and len(state.cuts) == 2 and bool(state.held_out) == self.in_second_fit:
            super().save(state)
            raise Killed


@pytest.mark.parametrize("in_second_fit", [False, True])
def test_resuming_ends_in_the_same_model_and_refuses_other_data(
    model, tmp_path, in_second_fit, tenth_held_out
):
    path, config = str(tmp_path / "checkpoint"), training_config(METHOD, None, None, 0, None)
    fatal = Fatal(path, resume=False)
    fatal.in_second_fit = in_second_fit

    def train(count, checkpoint):
        return train_corpus(
            LocalCorpus.of(articles(count), config.method.families), config, None, checkpoint
        )

    with pytest.raises(Killed):
        train(60, fatal)
    with pytest.raises(StructsumError, match="other data"):
        train(61, Checkpoint(path, resume=True))
    assert train(60, Checkpoint(path, resume=True)).model_id == model.model_id


def test_a_checkpoint_with_too_few_weights_is_refused_by_name(tmp_path, tenth_held_out):
    class Cut(Checkpoint):
        def save(self, state):
            if state.solves:
                super().save(replace(state, start=state.start[:-1], cuts=[]))
                raise Killed

    path, config = str(tmp_path / "checkpoint"), training_config(METHOD, None, None, 0, None)
    corpus = partial(LocalCorpus.of, articles(30), config.method.families)
    with pytest.raises(Killed):
        train_corpus(corpus(), config, None, Cut(path, resume=False))
    with pytest.raises(StructsumError, match=r"checkpoint /.*/checkpoint is damaged .it has \d+ w"):
        train_corpus(corpus(), config, None, Checkpoint(path, resume=True))


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([Document("No reference.")], {}, "none of the 1 documents has summaries"),
        ("train.csv", {}, "structsum.read"),
        ([{"text": "A record."}], {}, r"Document\(\*\*record\)"),
        ([], {}, "none of the 0 documents"),
        (articles(3), {"labels": "extract"}, "--extract-field"),
        (articles(3), {"sentences": "gold"}, "needs extracts"),
        (articles(3), {"validation": [Document("Bare.")]}, "no validation document"),
        (articles(3), {"method": "lead"}, "needs no training"),
        (articles(3), {"method": "bert"}, "choose from structsum, indstr-svm"),
        (articles(3), {"method": "lr:depth=2"}, "its settings are c, features"),
        (articles(3), {"method": "indstr-svm:graph=tree"}, "path, clique, off"),
        (articles(3), {"method": "lr:c=nan"}, "must be a number"),
        (articles(3), {"method": "lr", "sentences": 50}, "nothing to tell apart"),
    ],
)
def test_mistakes_are_named(documents, options, message):
    with pytest.raises(StructsumError, match=message):
        structsum.train(documents, **options)
