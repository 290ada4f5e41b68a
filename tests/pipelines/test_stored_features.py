"""Feature folders that releases wrote. Later ones must open them: never write them again."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import structsum
from pipelines import predict
from structsum.features.arrow import batch_from, documents_from
from structsum.features.featurizer import featurize
from structsum.runs.report import read_report
from structsum.storage.manifest import DocumentCounts, read_manifest
from tests.support.runs import flags, rows_in

STORED = Path(__file__).parents[1] / "stored" / "features"


def test_its_manifest_and_report_are_read():
    manifest = read_manifest(STORED)
    assert manifest.counts == DocumentCounts(read=5, written=4, rejected=1)
    assert all((STORED / name).is_file() for name in manifest.shards)
    assert read_report(str(STORED)).run_id == manifest.run_id


def test_its_families_still_mean_what_they_did():
    families = read_manifest(STORED).settings["families"]
    table = pq.read_table(STORED / "features")
    stored, fresh = batch_from(table, families), featurize(documents_from(table), families)
    np.testing.assert_array_equal(stored.vocabulary.stems, fresh.vocabulary.stems)
    for name, values in fresh.values.items():
        np.testing.assert_allclose(stored.values[name], values, atol=1e-4, err_msg=name)


def test_predict_summarizes_it(out, model):
    assert predict.main(flags(features=STORED, model=model, output=out)) == 0
    documents = documents_from(pq.read_table(STORED / "features"))
    expected = [summary.text for summary in structsum.load(model).summarize_many(documents)]
    assert [row["summary"] for row in rows_in(out)] == expected
    assert [row["desk"] for row in rows_in(out)] == ["city"] * 4


def test_features_of_format_version_3_keep_their_blocks(out):
    features = STORED.parent / "version-3/features"
    assert predict.main(flags(features=features, model="general", sentences=1, output=out)) == 0
    call, plan = (record["sentences"][0] for record in rows_in(out))
    assert (call["speaker"], call["time"]) in {("Ann", 5), ("Bo", 9)}
    assert plan["section"] == "Works"
