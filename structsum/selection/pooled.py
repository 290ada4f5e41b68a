"""The candidates of a digest: the sentences of a group's documents, with no fact twice."""

import numpy as np

from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.selection.budget import Budget
from structsum.selection.figures import templates_of
from structsum.selection.independence import SAME_FACT, independence
from structsum.selection.needs.model import CostedNeeds
from structsum.selection.objective import ELIGIBLE, LAST_RESORT, NEVER, Candidates
from structsum.selection.rules import Rules

SAME_FACT_FRACTION = 0.5  # of the shorter one's content words; more gains ROUGE, and repeats more


def pooled_candidates(rules: Rules, pool: Pool, budget: Budget, needs: CostedNeeds) -> Candidates:
    """Each sentence is as eligible as in its own document, and leans on the same one."""
    own, joined = rules.candidates(pool.documents, budget, needs), pool.joined
    offsets, eligibility = joined.sentences.offsets, own.eligibility
    if rules.stand_alone:  # a document of nothing else is spared, but here others can speak
        is_boilerplate = rules.stand_alone.cues(pool.documents).is_boilerplate
        others = ragged.sums(~is_boilerplate & (eligibility != NEVER), offsets)
        eligibility[is_boilerplate & joined.by_sentence(others > 0)] = NEVER
        # Beside another source's sentence, a bare quotation would seem to be that one's speaker's.
        values = joined.values
        is_bare_quotation = (values["open_quotation"] > 0) | (values["quoted_share"] == 1)
        eligibility[is_bare_quotation & (eligibility == ELIGIBLE)] = LAST_RESORT
    fingerprints = np.where(eligibility == NEVER, -1, joined.sentences.fingerprints)
    _, firsts = ragged.number_distinct(fingerprints, offsets)
    eligibility[~np.isin(np.arange(len(eligibility)), firsts)] = NEVER
    graph = independence(SAME_FACT, SAME_FACT_FRACTION, joined)
    return own._replace(
        offsets=offsets,
        allowance=budget.allowance(joined, rules.full_share, own.allowance.turns),
        graph=graph._replace(templates=templates_of(joined)),
    )
