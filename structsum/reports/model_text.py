"""A model in words, for a terminal: what it is, how its training went, and what it learned."""

from collections.abc import Iterator

import numpy as np

from structsum.learning.verdict import advice
from structsum.model.content import Scores, TrainingRecord
from structsum.model.model import Model
from structsum.reports.grids import TITLES
from structsum.scoring.encoder import word_bucket
from structsum.scoring.query import QUERY_WEIGHT
from structsum.scoring.scorers import LinearScorer
from structsum.scoring.space import BINS, EXPECTED, FIRST_BIN, UNUSED_EDGE
from structsum.text.languages import ENGLISH
from structsum.text.stop_words import STOP_WORDS
from structsum.text.tokens import stem_ids

_SHOWN = 12
_BARS = "▁▂▃▄▅▆▇█"


def model_lines(model: Model) -> Iterator[str]:
    yield f"model     {model.model_id}"
    yield f"method    {model.content.method.in_full}"
    yield f"budget    {model.budget}"
    if model.language != ENGLISH:
        yield f"language  {model.language}"
    if isinstance(scorer := model.content.scorer, LinearScorer):
        record = model.record
        yield f"trained   on the {model.labels} of {record.get('documents', 0):,} documents"
        if init := record.get("init"):
            yield f"init      {init}"
        if c := record.get("c"):
            yield f"c         {c:g}"
        query_weight = model.content.query_weight
        if query_weight != QUERY_WEIGHT or "query_weight" in record.get("held_out", {}):
            yield f"queries   have the weight {query_weight:g}"
        if scorer.taste and (needs := model.content.rules.needs):
            yield f"needs     have the learned price {needs.price:.3f}"
        yield from _solve_lines(record)
        yield ""
        yield from held_out_lines(record)
        yield ""
        yield from _value_lines(scorer)
        yield from _other_lines(scorer, model.language)


def held_out_lines(record: TrainingRecord) -> Iterator[str]:
    """The held-out scores as a table, and which model to use."""
    held_out = record.get("held_out")
    if held_out:
        at = f", at {held_out['budget']}" if "budget" in held_out else ""
        how = f", in {held_out['folds']} folds" if "folds" in held_out else ""
        yield f"on {held_out['documents']:,} held-out documents{how}{at}:"
        rows = _held_out_rows(record)
        width = max(map(len, rows))
        titles = (TITLES.get(measure, measure) for measure in held_out["model"])
        yield f"  {'':<{width}}" + "".join(f"{title:>12}" for title in titles)
        for name, scores in rows.items():
            yield f"  {name:<{width}}" + "".join(f"{100 * x:12.2f}" for x in scores.values())
    if not held_out or {"gain", "best_other"} <= held_out.keys():
        yield advice(held_out)


def _held_out_rows(record: TrainingRecord) -> dict[str, Scores]:
    held_out = record["held_out"]
    prior = "the starting weights" if "init" in record else "the expected reference alone"
    names = {"learned": "learned weights", "prior": prior}
    tried, kept = held_out.get("tried", {}), held_out.get("kept", "")
    rows = {f"this model: {names.get(kept)}" if len(tried) > 1 else "this model": held_out["model"]}
    rows |= {f"not kept: {names.get(name)}": x for name, x in tried.items() if name != kept}
    return rows | held_out.get("others", {}) | {"LEAD": held_out["lead"]}


def _solve_lines(record: TrainingRecord) -> Iterator[str]:
    for number, curve in enumerate(filter(None, record.get("solves", [])), 1):
        objectives, gaps = zip(*curve, strict=True)
        yield (
            f"pass {number:<5}{len(curve)} rounds, {100 * gaps[-1]:.1f}% left to gain"
            f"  {_bars(np.array(objectives))}"
        )


def _value_lines(scorer: LinearScorer) -> Iterator[str]:
    rows = []
    for column, name in enumerate(scorer.encoder.space.features.values):
        edges = scorer.encoder.edges[column]
        scores = scorer.scores_by_feature[FIRST_BIN + BINS * column :][
            : np.sum(edges < UNUSED_EDGE) + 1
        ]
        rows.append((np.ptp(scores), name, _bars(scores)))
    yield "the values that move a score most, and the score from their lowest bin to their highest:"
    for effect, name, bars in sorted(rows, reverse=True)[:_SHOWN]:
        yield f"  {name:<28}{effect:6.3f}  {bars}"


def _other_lines(scorer: LinearScorer, language: str) -> Iterator[str]:
    space, scores_by_feature = scorer.encoder.space, scorer.scores_by_feature
    if expected := scorer.encoder.expected:
        words, pairs = scores_by_feature[EXPECTED]
        yield f"expected reference: weight {words:.2f} on words and {pairs:.2f} on word pairs"
        yield f"  it knows {len(expected.counts.buckets):,} common n-grams"
        if context := expected.context:
            size = sum(each.size for each in context.weights.values())
            yield f"  its context network has {size:,} weights and {len(context.stems):,} stems"
    if space.features.words and language == ENGLISH:
        # Words are stored by their hashes, so only those that we can name can be looked up.
        buckets = [word_bucket(stem) for stem in stem_ids(" ".join(STOP_WORDS))]
        scores = scores_by_feature[space.first_word :][buckets]
        ranked = [STOP_WORDS[index] for index in np.argsort(-scores)]
        yield f"function words that raise a score: {', '.join(ranked[:_SHOWN])}"
        yield f"function words that lower it: {', '.join(ranked[::-1][:_SHOWN])}"
    if space.features.concepts:
        concepts = scores_by_feature[space.first_kind(space.features.concepts[0]) :]
        yield f"a concept is worth from {concepts.min():.3f} to {concepts.max():.3f}"


def _bars(values: np.ndarray) -> str:
    spread = np.ptp(values)
    heights = (values - values.min()) / spread if 0 < spread < np.inf else np.zeros(len(values))
    return "".join(_BARS[round(height * (len(_BARS) - 1))] for height in heights)
