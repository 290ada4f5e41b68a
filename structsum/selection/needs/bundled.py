"""The model of needs that new models get, and that gives the risk of all the others' summaries."""

import json
import math
from pathlib import Path

from structsum.core.folding import folded
from structsum.selection.needs.clues import Words
from structsum.selection.needs.model import NeedsModel

LEARNED_WEIGHTS = Path(__file__).with_name("weights.json")  # `python -m benchmarks.needs` fits them
PRICE = 0.01  # set on validation data

# The labels that the other weights are learned from do not mark these, so their probabilities are
# a model's judgement from reading summaries. Each is its need's only clue.
JUDGED = {
    "acronym": 0.2,
    "connective": 0.7,
    "inner_connective": 0.3,
    "starts_in_quotation": 0.7,
    "ends_in_quotation": 0.5,
    "bare_quotation": 0.6,
    "lead_in": 0.8,
    "listed": 0.8,
    "question": 0.4,
    "machine_text": 0.97,
    "other_language": 0.25,  # about what references add in English
}

WORDS = Words(
    english="the of and to is was that with are have has be you we",
    he="he him his she her",
    it="it its",
    they="they them their",
    this="this these those such",
    that="that",
    the="the",
    a="a an",
    qualifiers="of that which who whose where to for between",
    generic=folded("""
        first second third last next past same most best worst largest biggest latest following
        former future world public internet time year month week day night morning end top way fact
        right left north south east west paper article study work report
    """),
    titles="mr mrs ms miss dr sir prof",
    places="in at near across throughout",
    speech="said says told added wrote asked",
    credits="image photo photograph picture credit",
    negations="no not never t avoid without forbidden prohibited banned myths mistakes excluded",
    inner_connectives="also however too instead other others another therefore latter",
    connectives=folded("""
        and, but, or, nor, so, yet, still, however, also, then, instead, meanwhile, moreover,
        furthermore, nevertheless, nonetheless, therefore, thus, hence, consequently, otherwise,
        similarly, likewise, additionally, conversely, afterward, afterwards, in addition,
        as a result, for example, for instance, in contrast, by contrast, on the other,
        in other words, even so, after that, since then, by then, at that, despite this,
        despite that, because of this, for this reason, in the meantime, which, another, others,
        neither, both of, both are, both were, both have, both had, both men, both women,
        the latter, second, secondly, third, thirdly, fourth, fifth, finally, lastly, yes,
        each has, each of, the first is, the second, the third, section, table, figure,
        er, aber, doch, jedoch, deshalb, daher, außerdem, dabei, dadurch, danach, trotzdem,
        elle, ils, elles, mais, cependant, pourtant, toutefois, néanmoins, par ailleurs,
        pero, sin embargo, además, ellos, ellas,
        он, она, они, но, однако, поэтому, кроме того
    """),
)


def needs_model(learned: dict[str, float], price: float = PRICE) -> NeedsModel:
    """The bundled words and judged probabilities, with these learned weights."""
    judged = {name: round(math.log(p / (1 - p)), 3) for name, p in JUDGED.items()}
    return NeedsModel(WORDS, tuple((learned | judged).items()), price)


NEEDS = needs_model(json.loads(LEARNED_WEIGHTS.read_bytes()))
