"""Experiments on made-up articles, run in this process."""

from structsum.content.document import Document
from structsum.experiment.comparisons import System
from structsum.experiment.plan import Request, plan_experiment
from tests.support.runs import article


def documents(numbers, **fields):
    return [Document(**article(number, **fields)) for number in numbers]


def experiment(**wishes):
    """The plan, and the results of all its methods and tools."""
    plan = plan_experiment(Request(**wishes))
    prepared = plan.prepared
    results = {
        each: [prepared.trial(each, fold) for fold in prepared.folds] for each in plan.methods
    }
    return plan, results | {
        System(name): prepared.assess(each) for name, each in plan.tools.items()
    }


def cell(table, label, measure, *, group=None, small=False):
    column = table["columns"].index({"measure": measure, "group": group, "small": small})
    [row] = [row for row in table["rows"] if row["label"] == label]
    return row["cells"][column]
