import pytest

from structsum.content.document import Document
from structsum.core.errors import StructsumError
from structsum.evaluation.evaluator import Evaluator
from structsum.experiment.comparisons import System
from structsum.experiment.plan import Request, plan_experiment
from structsum.methods import parse_method
from structsum.selection.budget import AUTO, DEFAULT_BUDGET, GOLD
from tests.support.experiments import documents


def plan(corpus, **wishes):
    return plan_experiment(Request(documents=corpus, **{"folds": 2} | wishes))


def test_labels_and_budget_follow_the_corpus():
    written = plan(documents(range(4)), methods=["lead"]).prepared.settings
    chosen = plan(documents(range(4), with_extract=True), methods=["lead"]).prepared.settings
    assert (written.labels, written.budget) == ("summaries", DEFAULT_BUDGET)
    assert (chosen.labels, chosen.budget) == ("extract", GOLD)


def test_a_method_is_fitted_once_however_it_is_spelled_and_wherever_it_is_shown():
    papers = plan(documents(range(4)))
    meanings = [parse_method(system.name).in_full() for system in papers.methods]
    assert len(meanings) == len(set(meanings)) < sum(len(table.rows) for table in papers.tables)
    assert plan(documents(range(4)), methods=["lr", "lr:features=wu-all"]).methods == [System("lr")]


@pytest.mark.parametrize(("theme", "features"), [("floods", "li-themes"), (None, "li-all")])
def test_themes_are_used_where_there_are_some_and_the_table_says_so(theme, features):
    papers = plan(documents(range(4), theme=theme))
    assert features in papers.tables[2].title
    assert ("theme_pagerank" in papers.prepared.batch.values) == bool(theme)


def test_only_trained_methods_get_a_small_training_set_and_only_if_it_is_smaller():
    methods = ["lead", "nb"]
    assert plan(documents(range(40)), methods=methods).methods == [System("lead"), System("nb")]
    assert plan(documents(range(42)), methods=methods).methods[2:] == [System("nb", small=True)]


def test_unlabelled_documents_are_left_out_with_their_summaries_by_other_tools():
    corpus = [Document("Nobody summarized this."), *documents(range(2))]
    planned = plan(corpus, methods=["lead"], tools={"other": ["none", "first", "second"]})
    assert planned.tools == {"other": ["first", "second"]}
    assert planned.warnings == ["1 of the documents have no summaries, and are left out"]


def test_a_test_document_that_is_also_trained_on_gets_a_warning():
    [warning] = plan(documents(range(4)), test=documents(range(3, 6)), methods=["lead"]).warnings
    assert warning.startswith("1 of the test documents, such as '3'")


def test_references_on_one_line_get_a_warning():
    corpus = documents(range(2), summaries=["Rain fell. Crews came."])
    assert "--split-summaries" in plan(corpus, methods=["lead"]).warnings[0]
    assert not plan(corpus, methods=["lead"], evaluator=Evaluator(split_summaries=True)).warnings


@pytest.mark.parametrize(
    ("wishes", "complaint"),
    [
        ({"labels": "extract"}, "none of the 60 input documents has extract"),
        ({"test": [Document("Unlabelled.")]}, "none of the 1 test documents"),
        ({"folds": 61}, "60 labelled documents are too few"),
        ({"report_by": "id"}, "60 values"),
        ({"group_field": "theme"}, "no document has a theme"),
        ({"tools": {"lead": [""] * 60}}, "has the name of a method"),
        ({"budget": GOLD}, "needs an extract"),
    ],
)
def test_what_cannot_be_done_is_refused(wishes, complaint):
    with pytest.raises(StructsumError, match=complaint):
        plan(documents(range(60)), methods=["lead"], **wishes)


def test_auto_is_refused_before_any_training_if_a_method_cannot_keep_to_it():
    asked = {"documents": documents(range(4)), "folds": 2, "budget": AUTO}
    assert plan_experiment(Request(**asked, methods=["structsum"])).prepared.settings.budget == AUTO
    with pytest.raises(StructsumError, match="lead cannot be tried"):
        plan_experiment(Request(**asked, methods=["structsum", "lead"]))
