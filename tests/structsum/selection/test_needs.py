"""What sentences need, what that costs in the objective, and the risk that is left."""

import itertools
import math
import random

import msgspec
import numpy as np
import pytest

import structsum
from structsum import Document
from structsum.features.featurizer import featurize
from structsum.selection.budget import Budget
from structsum.selection.gains import marginal_gains
from structsum.selection.needs.bundled import NEEDS
from structsum.selection.needs.clues import FLAWS, UNSEEN
from structsum.selection.needs.model import NeedsModel
from structsum.selection.objective import Term, TermName, build_objective
from structsum.selection.rules import Rules
from structsum.selection.search import Picks

LEAD = "Harbour master Ada Quill has bought a ferry from the Coastal Transport Agency (CTA)."
FILLER = "Storms are common in autumn, and fishing is a large part of local life."


def risk_of(text, picks):
    needs = NEEDS.needs_of(featurize([Document(text)], ()))
    return needs.risks(np.array([0, len(picks)]), np.array(picks, np.int64))[0]


@pytest.mark.parametrize(
    ("sentence", "flaw", "support"),
    [
        ("Quill said that fares would not rise before spring.", "unresolved_reference", 0),
        ("Fares will not rise before spring, Ms Quill said.", "unresolved_reference", 0),
        ("The ferry will carry two hundred people a day.", "unresolved_reference", 0),
        ("She will not raise fares before spring.", "unresolved_reference", 1),
        ("This means that fares will not rise before spring.", "unresolved_reference", 1),
        ("However, fares will not rise before spring.", "dangling_connective", 1),
        ("Fourth, fares will not rise before spring.", "dangling_connective", 1),
        ('"Fares will not rise before spring."', "unattributed_quotation", 1),
    ],
)
def test_a_need_is_a_flaw_until_it_is_met(sentence, flaw, support):
    text = f"{LEAD} {FILLER} {sentence}"
    alone, met = risk_of(text, [2]), risk_of(text, [support, 2])
    assert flaw in alone.flaws
    assert flaw not in met.flaws
    assert met.risk < alone.risk


@pytest.mark.parametrize(
    "sentence",
    [
        "Ada Quill said that she would not raise fares before spring.",
        "Fares will not rise before the end of the year.",
        '"Fares will not rise before spring," said Ada Quill.',
    ],
)
def test_a_sentence_that_stands_alone_has_no_flaw(sentence):
    assert risk_of(f"{LEAD} {FILLER} {sentence}", [2]).flaws == ()


@pytest.mark.parametrize(("opener", "closer"), ['""', "“”", "„“", ("« ", " »"), ("`` ", " ''")])
def test_each_part_of_a_quotation_needs_the_others(opener, closer):
    text = f"{LEAD} {opener}Fares are low. Boats cost money. Nobody pays{closer}, said Bo Renn."
    for part in ([1], [2], [3], [1, 2], [2, 3]):
        assert "half_quotation" in risk_of(text, part).flaws
    assert "half_quotation" not in risk_of(text, [1, 2, 3]).flaws


@pytest.mark.parametrize(
    "text",
    [
        "body { margin: 0; color: #333; }\n.nav a:hover { text-decoration: none; }",
        "2026-12-24 10:00:01 INFO Connection to the server was lost.\n" * 2,
        "Dec 24 10:00:01 mx sshd[81]: session opened for a user\n" * 3,
        "2026-12-24T10:00:01Z\n2026-12-24T10:00:02Z\n2026-12-24T10:00:03Z",
        '{"id": 7, "tags": ["a", "b"], "owner": {"name": "Bo"}}',
        "12.5 13.1 14.9\n17.0 11.2 10.4",
        "Home\n\nAbout Us\n\nContact\n\nPrivacy Policy",
    ],
)
@pytest.mark.parametrize("model", ["general", "lead"])
def test_text_that_is_not_prose_has_a_high_risk(text, model):
    summary = structsum.summarize(text, model=model)
    assert summary.risk > 0.9
    assert summary.flaws[0] == "not_prose"


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose 7.5% to $1.5 billion in 2025, and earnings were $1.10 a share.",
        "The race ended at 14:05:31, when Bo Renn crossed the line.",
        "Die Fähre wird im Frühjahr zwischen Denby und der Insel verkehren.",
        "渡轮将于明年春天在登比和小岛之间开始运行，每天可以运送两百名乘客。",
    ],
)
def test_prose_has_a_low_risk(text):
    assert structsum.summarize(text).risk < 0.3


def test_an_empty_summary_is_flawed():
    for summary in (structsum.summarize(""), structsum.summarize(LEAD, words=2)):
        assert (summary.risk, summary.flaws) == (1, ("no_sentence",))


def test_words_of_another_language_are_not_taken_for_english_ones():
    text = "Ana Gil compró un barco. Yo he visto el barco de Gil en el puerto."
    assert risk_of(text, [1]).flaws == ()


def random_texts(seed):
    parts = [
        LEAD,
        FILLER,
        "She sold the ferry.",
        "But Quill left.",
        '"It is late.',
        'Go," he said.',
    ]
    parts += ["\n\nDo not:\n- run\n- shout\n\n", "Why?", "The CTA paid for these storms."]
    generator = random.Random(seed)
    return [" ".join(generator.choices(parts, k=generator.randrange(7))) for _ in range(12)]


@pytest.mark.parametrize("seed", range(3))
def test_the_term_and_the_risk_agree_with_a_slow_twin(seed):
    batch = featurize(list(map(Document, random_texts(seed))), ())
    costed = NEEDS.needs_of(batch)
    offsets, kinds, _, supports = costed.needs
    term = Term(TermName.unmet_needs, costed.coverage(), 1, np.ones(len(batch)), 0)
    objective = build_objective(np.zeros(len(batch.shapes)), [term])
    candidates = Rules().candidates(batch, Budget("sentences", 99))
    generator = random.Random(seed)
    for _ in range(20):
        spans = (range(*each) for each in itertools.pairwise(batch.sentences.offsets))
        summaries = [generator.sample(own, min(len(own), 3)) for own in spans]
        bounds = np.cumsum([0, *map(len, summaries)])
        picks = Picks(bounds, np.array([*itertools.chain(*summaries)]))
        gains = marginal_gains(objective, candidates, picks)
        totals = gains.totals(gains.by_term[0])
        for summary, total, risk in zip(summaries, totals, costed.risks(*picks), strict=True):
            own = [need for each in summary for need in range(offsets[each], offsets[each + 1])]
            unmet = [need for need in own if not set(supports[need]) & set(summary)]
            slight = [need for need in own if need not in unmet and costed.costs[need] < 0.03]
            paid = [need for need in unmet + slight if kinds[need] != UNSEEN]
            assert total == pytest.approx(-costed.costs[paid].sum(), abs=1e-4)
            if summary:
                assert risk.risk == pytest.approx(
                    1 - math.exp(-costed.costs[unmet].sum()), abs=6e-4
                )
                assert set(risk.flaws) <= {FLAWS[kinds[x]] for x in unmet if kinds[x] != UNSEEN}


def test_a_summary_has_the_same_risk_in_any_batch():
    model, texts = structsum.load("general"), random_texts(3)
    assert list(model.summarize_many(texts)) == list(map(model.summarize, texts))


def test_the_price_shows_in_the_explanation():
    summary = structsum.summarize(f"{LEAD} The ferry is old.", sentences=2, explain=True)
    for sentence, reasons in zip(summary.sentences, summary.explanation, strict=True):
        parts = {each.name: each.value for each in reasons.contributions}
        assert parts["unmet_needs"] != 0
        assert sum(parts.values()) == pytest.approx(sentence.score, abs=1e-5)


def test_a_file_with_an_unknown_clue_is_refused():
    stored = msgspec.to_builtins(NEEDS) | {"weights": [["telepathy", 1.0]]}
    with pytest.raises(msgspec.ValidationError, match="no clue 'telepathy'"):
        msgspec.convert(stored, NeedsModel)
