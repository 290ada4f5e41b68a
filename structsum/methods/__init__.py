"""The table of methods, and the parser of `name:key=value,…`. Each method is one file here."""

from structsum.core.errors import UsageError
from structsum.learning.method import Method
from structsum.methods import (
    crf,
    hmm,
    indstr_svm,
    logistic,
    naive_bayes,
    ranking_svm,
    structsum,
    svm,
    untrained,
)
from structsum.model.content import ModelContent
from structsum.model.model import Model

_TABLE: tuple[type[Method], ...] = (
    structsum.Structsum,
    indstr_svm.IndstrSvm,
    indstr_svm.IndstrSvmAsPrinted,
    ranking_svm.SvmMap,
    ranking_svm.SvmRank,
    naive_bayes.NaiveBayes,
    logistic.Logistic,
    svm.Svm,
    hmm.Hmm,
    crf.Crf,
    untrained.Random,
    untrained.Lead,
    untrained.Lsa,
    untrained.Hits,
)
METHODS = {method.name: method for method in _TABLE}
UNTRAINED = tuple(method.name for method in _TABLE if method.fixed_scorer)
DEFAULT_METHOD = structsum.Structsum.name


def parse_method(text: str) -> Method:
    """The method that a string such as `indstr-svm:graph=clique,eta=1` asks for."""
    name, _, pairs = (part.strip() for part in str(text).lower().partition(":"))
    if name not in METHODS:
        raise UsageError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    known, given = METHODS[name].SETTINGS, {}
    for pair in filter(str.strip, pairs.split(",")):
        key, _, value = (part.strip() for part in pair.partition("="))
        if key not in known:
            valid = f"its settings are {', '.join(known)}" if known else "it has none"
            raise UsageError(f"{name} has no setting {key!r}; {valid}")
        if key in given:
            raise UsageError(f"{name} is given {key} twice; keep one")
        given[key] = known[key].parse(key, value)
    return METHODS[name]({key: setting.default for key, setting in known.items()} | given)


def untrained_model(name: str) -> Model:
    """The model of a method that needs no training."""
    method = parse_method(name)
    assert method.fixed_scorer
    return Model(ModelContent(method.spec, method.fixed_scorer, method.rules))
