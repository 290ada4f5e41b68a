"""`--language` in the batch commands, and what features and models may be used together."""

import datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import structsum
from jobs import nightly, train
from pipelines import featurize, predict
from structsum.features.arrow import documents_from
from tests.support.german import report
from tests.support.runs import flags, json_in, rows_in, write_lines

STORED = Path(__file__).parents[1] / "stored" / "version-2"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A corpus, its features in German and in English, and a model of the German ones."""
    folder = tmp_path_factory.mktemp("german")
    corpus = write_lines(folder / "2026-01-05.jsonl", map(report, range(12)))
    for name, language in (("de", {"language": "de"}), ("en", {})):
        assert featurize.main(flags(input=corpus, output=folder / name, **language)) == 0
    assert train.main(flags(features=folder / "de", output=folder / "de.model", method="nb")) == 0
    return folder


def assert_is_as_in_the_library(output, documents, model):
    summaries = structsum.load(model).summarize_many(documents, language="de")
    for row, summary, document in zip(rows_in(output), summaries, documents, strict=True):
        rouge = structsum.rouge(summary.text, document.summaries, language="de")
        assert row["sentences"] == summary.to_dict()["sentences"]
        assert row["rouge"]["rouge1"] == rouge["rouge1"]._asdict()
        assert row["model_id"] == structsum.load(model).model_id
    assert "language:de" in json_in(output, "report")["evaluation"]["signature"]


def test_train_takes_the_language_of_its_features_or_of_its_flag(made, tmp_path):
    corpus = made / "2026-01-05.jsonl"
    assert train.main(flags(input=corpus, output=tmp_path / "m", method="nb", language="de")) == 0
    expected = structsum.train(structsum.read(corpus), "nb", language="de").model_id
    assert structsum.load(made / "de.model").model_id == expected
    assert structsum.load(tmp_path / "m").model_id == expected


def test_predict_uses_a_models_language_unasked(made, out):
    corpus, model = made / "2026-01-05.jsonl", made / "de.model"
    for source in ({"input": corpus}, {"features": made / "de"}):
        assert predict.main(flags(**source, model=model, output=out, overwrite=True)) == 0
        assert_is_as_in_the_library(out, list(structsum.read(corpus)), model)


def test_a_night_gives_a_bundled_model_the_language_in_its_toml(made, tmp_path):
    keys = {"input": f"{made}/{{date}}.jsonl", "output": f"{tmp_path}/{{date}}"}
    keys |= {"model": "news", "language": "de"}
    config = write_lines(tmp_path / "night.toml", [f'{k} = "{v}"' for k, v in keys.items()])
    assert nightly.main(flags(config=config, date=datetime.date(2026, 1, 5))) == 0
    documents = list(structsum.read(made / "2026-01-05.jsonl"))
    assert_is_as_in_the_library(tmp_path / "2026-01-05", documents, "news")


@pytest.mark.parametrize(
    ("command", "values", "message"),
    [
        (predict, {"features": "en", "model": "de.model"}, "language en, and this run has de"),
        (predict, {"features": "de", "model": "news"}, "language de, and this run has en"),
        (predict, {"features": "de", "model": "de.model", "language": "fr"}, "used with fr"),
        (train, {"features": ["de", "en"]}, "language en, and this run has de"),
        (train, {"features": "de", "validation": "en"}, "language en, and this run has de"),
        (train, {"features": "de", "language": "fr"}, "language de, and this run has fr"),
        (train, {"features": "en", "init": "de.model"}, "used with en"),
        (featurize, {"input": "2026-01-05.jsonl", "language": "deutsch"}, "choose from af, ar"),
    ],
)
def test_languages_that_differ_are_refused(
    made, out, command, values, message, capsys, monkeypatch
):
    monkeypatch.chdir(made)
    assert command.main(flags(**values, output=out)) in (1, 2)
    assert message in capsys.readouterr().err
    assert not out.exists()


def test_stored_features_of_format_version_2_still_mean_what_they_did(out):
    folder = STORED / "features-de"
    assert predict.main(flags(features=folder, model="news", language="de", output=out)) == 0
    assert_is_as_in_the_library(out, documents_from(pq.read_table(folder / "features")), "news")
