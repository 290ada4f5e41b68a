import gzip
import random
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import structsum
from structsum.cli.compare import main
from tests.support.reports import tables_in, texts_in
from tests.support.runs import article, flags, json_in, write_articles, write_lines
from tests.support.tiny import articles


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It finds the announcements, and its own budget is 2 sentences."""
    path = tmp_path_factory.mktemp("model") / "desk.model"
    structsum.train(articles(40, 9000), "lr:features=rich", sentences=2).save(path)
    return str(path)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The wire desk's references are first sentences, and the others' are announcements."""
    rows = [article(n, desk="city") for n in range(260)]
    rows += [article(n, desk="arts") for n in range(260, 265)]
    for number in range(265, 300):
        row = article(number, desk="wire")
        rows.append(row | {"summaries": ".\n".join(row["text"].split(". ")[:2])})
    random.Random(0).shuffle(rows)
    return write_lines(tmp_path_factory.mktemp("in") / "test.jsonl", rows)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def compare(**values):
    return main(flags(**values))


def test_it_says_which_model_is_better_and_on_which_desks(corpus, model, out, capsys):
    given = {"models": ["lead", model], "sentences": 2, "report_by": "desk"}
    assert compare(input=corpus, output=out, **given) == 0
    answer = capsys.readouterr().out.splitlines()[-2]
    assert answer.startswith(f"{model} is better than lead: +")
    assert answer.endswith(
        "By desk: better on city; worse on wire; too few references (under 20) on arts."
    )
    report, page = json_in(out, "report"), (out / "report.html").read_text()
    assert texts_in(page, "#answers p") == [answer]
    assert structsum.load(model).model_id in page
    assert report["finished_at"][:10] in page
    assert [row[:2] for row in tables_in(page)[2][1:]] == [
        ["city", "260"],
        ["wire", "35"],
        ["arts", "5"],
    ]

    documents = list(structsum.read(corpus))

    def rouge2(name):
        summaries = structsum.load(name).summarize_many(documents, sentences=2)
        pairs = zip(summaries, documents, strict=True)
        return np.array([structsum.rouge(s.text, d.summaries)["rouge2"].fmeasure for s, d in pairs])

    ours, new = rouge2(model), report["models"][1]
    paired, gain = stats.ttest_rel(ours, rouge2("lead")), new["gain_over_first"]["rouge2"]
    assert new["scores"]["rouge2"]["mean"] == pytest.approx(ours.mean())
    assert (gain["low"], gain["high"]) == pytest.approx(paired.confidence_interval())
    assert new["gain_over_lead"]["rouge2"]["mean"] == gain["mean"]


def test_models_share_the_first_ones_budget_and_come_again_at_their_own(corpus, model, out, capsys):
    assert compare(input=corpus, models=["lead", model], output=out) == 0
    assert f"Budget: 3 sentences. {model}'s own is 2 sentences." in capsys.readouterr().out
    report = json_in(out, "report")
    assert [each["scores"]["sentences"]["mean"] for each in report["models"]] == [3, 3, 2]
    own, lead = report["models"][2], report["lead"][1]["scores"]
    assert lead["sentences"]["mean"] == 2
    gain = own["scores"]["rouge1"]["mean"] - lead["rouge1"]["mean"]
    assert own["gain_over_lead"]["rouge1"]["mean"] == pytest.approx(gain)


def test_with_no_references_it_shows_lengths_agreement_and_what_differs(
    tmp_path, model, out, capsys
):
    rows = [article(0, summaries=[]), *({"id": n + 1, "text": f"Story {n}."} for n in range(3))]
    corpus = write_lines(tmp_path / "a.jsonl", rows)
    assert compare(input=corpus, models=[model, "lead"], sentences=2, samples=1, output=out) == 0
    shown = capsys.readouterr()
    assert "cannot say which is better" in shown.out
    assert "75.0% of lead's summaries are the same" in shown.out
    assert "give --words" in shown.err
    assert json_in(out, "report")["models"][1]["scores"]["agreement"]["mean"] == 0.75
    marked = texts_in((out / "report.html").read_text(), "mark")
    assert " ".join(marked) == ". ".join(rows[0]["text"].split(". ")[:2]) + "."
    assert "announced" not in (out / "report.json").read_text()


def test_under_auto_lead_takes_as_many_sentences_as_the_first_model(tmp_path, out):
    corpus = write_articles(tmp_path / "a.jsonl", range(5))
    assert compare(input=corpus, models=["science", "news"], sentences="auto", output=out) == 0
    report = json_in(out, "report")
    [lead], (first, _) = report["lead"], report["models"]
    assert lead["scores"]["sentences"] == first["scores"]["sentences"]


def test_a_model_is_the_same_as_itself(corpus, out, capsys):
    assert compare(input=corpus, models=["lead", "lead"], output=out) == 0
    shown = capsys.readouterr()
    assert "lead (2) scores the same as lead: +0.00" in shown.out
    assert "is the same model" in shown.err


def test_what_could_not_be_read_is_said_and_damage_gives_status_3(tmp_path, out, capsys):
    hostile = "<script>x</script>\x1b[2J</p>"
    write_lines(tmp_path / "in/a.jsonl", [{"text": hostile, "desk": hostile}, "{broken"])
    given = {"input": tmp_path / "in", "models": ["lead", "random"], "report_by": "desk"}
    assert compare(**given, output=out) == 0
    shown, page = capsys.readouterr(), (out / "report.html").read_text()
    assert "1 of the rows were left out as bad_json" in shown.err
    assert "--text-format" in shown.err
    assert "\x1b" not in shown.out + shown.err + page
    assert not texts_in(page, "script")

    (tmp_path / "in/b.jsonl.gz").write_bytes(gzip.compress(b"{}" * 1000)[:-12])
    assert compare(**given, output=out) == 3
    assert json_in(out, "report")["warnings"][0].startswith("damaged file")


@pytest.mark.parametrize(
    ("given", "status", "complaint"),
    [
        ({"models": "lead"}, 2, "two or more"),
        ({"models": ["lead", "nobody.model"]}, 1, "there is no model nobody.model"),
        ({"report_by": "desk"}, 1, "no record has a field 'desk'"),
        ({"models": ["news", "lead"], "sentences": "auto"}, 2, "lead cannot be compared"),
        ({"sentences": "gold"}, 1, "needs an extract"),
        ({"output": "mine"}, 1, "is not a comparison's folder"),
        ({"output": "broken.jsonl"}, 2, "is a file"),
        ({"input": "mine", "output": "mine/out"}, 2, "--output"),
        ({"input": "broken.jsonl"}, 1, "broken.jsonl, row 1"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, monkeypatch, capsys, given, status, complaint):
    monkeypatch.chdir(tmp_path)
    write_articles("a.jsonl", [0])
    write_articles("mine/b.jsonl", [1])
    write_lines("broken.jsonl", ["{broken"])
    usual = {"input": "a.jsonl", "models": ["lead", "random"], "output": "out"}
    assert compare(**usual | given) == status
    assert complaint in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.rglob("report.*"))


def test_it_imports_neither_beam_nor_ray():
    script = "import sys, structsum.cli.compare; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"apache_beam", "ray"} & set(modules)


@pytest.mark.parametrize(("name", "warnings"), [("train-00.jsonl", 1), ("test.jsonl", 0)])
def test_it_warns_of_a_file_that_is_named_as_training_data(tmp_path, out, name, warnings):
    write_articles(tmp_path / "in" / name, range(3))
    assert compare(input=tmp_path / "in", models=["lead", "random"], output=out) == 0
    assert sum("flatters" in each for each in json_in(out, "report")["warnings"]) == warnings
