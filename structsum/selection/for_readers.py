"""The terms of the objective that serve a summary's reader, and that ROUGE cannot teach."""

from collections.abc import Iterator

import numpy as np

from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.selection.block_rules import is_meeting
from structsum.selection.budget import AUTO, Budget
from structsum.selection.coverage import Coverage, SentenceSets
from structsum.selection.figures import repeated_figures
from structsum.selection.needs.model import CostedNeeds
from structsum.selection.objective import Candidates, Term, TermName
from structsum.selection.rules import Rules

USUAL_SIZE = 3  # sentences; the prices were set for summaries of this size
MEETING_NORM = 3  # nearly all that is said there has needs, so the full price picks what says least
VARIANT_GAIN = 0.2  # ROUGE; more than any sentence that the reports have in common is worth


def terms_for_readers(
    rules: Rules,
    scored: Batch | Pool,
    needs: CostedNeeds,
    candidates: Candidates,
    budget: Budget,
    rouge_unit: float,
) -> list[Term]:
    """The terms that a model's rules ask for, and that of a digest.

    Args:
        rules: They hold the prices.
        scored: The documents, or their groups.
        needs: Those of the documents' sentences.
        candidates: What the summaries are chosen from.
        budget: What their allowance was made from.
        rouge_unit: What a ROUGE of 1 is worth in the model's scores, or 0 if it cannot tell.
    """
    if not rouge_unit:
        return []
    sizes = _sizes(candidates, budget)
    norms = price_norms(sizes)
    if isinstance(scored, Batch) and scored.has_speech:
        norms *= np.where(is_meeting(scored), MEETING_NORM, 1)
    return [
        Term(name, coverage, price * rouge_unit, norms, 0.0)
        for name, coverage, price in _priced(rules, scored, needs, candidates, sizes)
    ]


def price_norms(sizes: np.ndarray) -> np.ndarray:
    """(documents,) what prices are divided by: in a longer summary each sentence adds less."""
    return np.maximum((sizes + USUAL_SIZE) / (2 * USUAL_SIZE), 1)


def _priced(
    rules: Rules,
    scored: Batch | Pool,
    needs: CostedNeeds,
    candidates: Candidates,
    sizes: np.ndarray,
) -> Iterator[tuple[TermName, Coverage, float]]:
    if rules.needs:
        yield TermName.unmet_needs, needs.coverage(), rules.needs.price
    if rules.repeated_figure:
        figures = repeated_figures(scored.joined if isinstance(scored, Pool) else scored)
        if figures is not None:
            yield TermName.repeated_figure, figures, rules.repeated_figure
    if isinstance(scored, Pool):
        documents = scored.documents.sentence_documents
        is_variant = candidates.graph.templates.variants(candidates.offsets, documents)
        coverage = SentenceSets.with_room(0, 0).coverage(is_variant.astype(np.float32))
        yield TermName.differing_figure, coverage, VARIANT_GAIN
    elif rules.blocks:
        yield from ((name, each, 1.0) for name, each in rules.blocks.gains(scored, sizes))


def _sizes(candidates: Candidates, budget: Budget) -> np.ndarray:
    """(documents,) about how many sentences each summary will have."""
    costs, limits, *_ = candidates.allowance
    if budget.counts_sentences:
        return np.minimum(limits, USUAL_SIZE) if budget == AUTO else limits
    whole = np.maximum(ragged.sums(costs, candidates.offsets), 1)
    return limits * ragged.sizes_of(candidates.offsets) / whole
