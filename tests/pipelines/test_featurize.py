import numpy as np
import pyarrow.parquet as pq
import pytest

import structsum
from pipelines import featurize
from pipelines.executors import executor_for
from structsum.features import featurizer
from structsum.features.arrow import batch_from
from structsum.features.sets import families_of
from structsum.features.themes import MAX_THEME_DOCUMENTS
from tests.support.runs import article, flags, json_in, rows_in, write_articles, write_lines


def run(**values):
    return featurize.main(flags(**values))


def test_with_no_paths_it_featurizes_the_demo_corpus(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert featurize.main(["--runner=DirectRunner"]) == 0
    assert "demo corpus into structsum-demo/features" in capsys.readouterr().err
    assert len(rows_in(tmp_path, "structsum-demo/features/features/*")) == 100


def test_shards_keep_the_order_of_the_input_with_a_row_group_for_each_batch(tmp_path, out):
    corpus = write_articles(tmp_path / "big.jsonl", range(3000))
    assert run(input=corpus, output=out, workers=2, feature_set="li-basic") == 0
    shards = [pq.ParquetFile(out / name) for name in json_in(out, "manifest")["files"]["features"]]
    assert len(shards) > 2
    ids = [each for shard in shards for each in shard.read(["id"])["id"].to_pylist()]
    assert ids == [str(number) for number in range(3000)]
    assert shards[0].metadata.row_group(0).num_rows == featurizer.BATCH_DOCUMENTS


def test_the_theme_stage_relates_documents_across_files(tmp_path, out):
    for part in range(2):
        numbers = range(300 * part, 300 * (part + 1))
        write_lines(tmp_path / f"in/{part}.jsonl", [article(n, theme=n % 70) for n in numbers])
    write_articles(tmp_path / "in/themeless.jsonl", [600])
    assert run(input=tmp_path / "in", output=out, feature_set="li-themes", workers=2) == 0

    [reject] = rows_in(out, "rejects/*")
    assert (reject["id"], reject["code"], reject["row"]) == ("600", "no_theme", 1)
    families = families_of(["li-themes"])
    table = pq.read_table(out / "features")
    documents = list(structsum.read(tmp_path / "in"))
    whole = featurizer.featurize([documents[int(n)] for n in table["id"].to_pylist()], families)
    assert len(whole) == 600
    stored = batch_from(table, families).values["theme_pagerank"]
    np.testing.assert_array_equal(stored, whole.values["theme_pagerank"])


def test_a_theme_that_is_too_large_is_rejected_and_the_others_are_kept(tmp_path, out, capsys):
    sizes = {"all": MAX_THEME_DOCUMENTS + 1100, "some": 3}
    rows = [{"text": "A word.", "theme": name} for name, size in sizes.items() for _ in range(size)]
    corpus = write_lines(tmp_path / "a.jsonl", rows)
    assert run(input=corpus, output=out, feature_set="li-themes") == 0
    assert "rejected 2,100 theme_too_large" in capsys.readouterr().err
    assert sorted(reject["row"] for reject in rows_in(out, "rejects/*")) == list(range(1, 2101))
    assert len(rows_in(out, "features/*")) == 3


def test_labelled_only_passes_over_the_rest(tmp_path, out):
    corpus = write_lines(tmp_path / "a.jsonl", [article(0, summaries=[]), article(1)])
    assert run(input=corpus, output=out, labelled_only=True) == 0
    assert [row["id"] for row in rows_in(out, "features/*")] == ["1"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--wokers", "2"], "--wokers"),
        (["--runner=DaskRunner"], "DaskRunner drops"),
        (["--runner=Nobody"], "cannot use --runner Nobody"),
        (["--feature-set", "poor"], "unknown feature set"),
        (["--workers", "0"], "workers cannot be 0"),
        (["--no_wait_until_finish"], "unpublished"),
        (["--output", ""], "empty"),
        (["--parallelism_of_java=4"], "--parallelism_of_java"),
        (["--runner=PortableRunner", "--wokers", "2"], "--wokers"),
        (["--runner=PortableRunner", "--text_field=body"], "--text_field"),
        (["--runner=PortableRunner", "--no-such-flag"], "--no-such-flag"),
        (["--runner=PortableRunner", "--sparkish=1", "stray.jsonl"], "stray.jsonl"),
        (["--runner=PortableRunner", "--ray-address=auto"], "not both"),
    ],
)
def test_a_wrong_call_is_one_line_and_writes_nothing(corpus, out, capsys, more, message):
    assert featurize.main([*flags(input=corpus, output=out), *more]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not out.exists()


def test_beams_own_flags_are_taken(corpus, out):
    beams = ["--direct_num_workers=2", "--direct_running_mode", "multi_processing", "--job_name=a"]
    assert featurize.main([*flags(input=corpus, output=out), *beams]) == 0
    assert json_in(out, "manifest")["counts"]["written"] == 30


def test_a_flag_that_is_given_twice_keeps_both_values(tmp_path, out):
    corpus = write_articles(tmp_path / "in.jsonl", range(3), desk="city", page=4)
    first = flags(input=corpus, output=out, keep_fields="desk", feature_set="li-basic")
    assert featurize.main(first + flags(keep_fields="page", feature_set="li-all")) == 0
    settings = json_in(out, "manifest")["settings"]
    assert settings["reading"]["keep_fields"] == ["desk", "page"]
    assert settings["families"] == list(families_of(["li-basic", "li-all"]))


def test_a_portable_runners_own_flags_are_passed_on():
    own = ["--parallelism", "4", "--checkpointing_interval=1000", "--object_reuse"]
    config = featurize.FeaturizeConfig(input="a", output="b", runner="FlinkRunner", beam_flags=own)
    assert executor_for(config)._flags == ["--runner=FlinkRunner", *own]
