"""`--where` in the batch jobs."""

import pytest

from jobs import nightly, train
from pipelines import featurize, predict
from tests.support.runs import article, flags, json_in, rows_in, write_lines


@pytest.fixture
def corpus(tmp_path):
    rows = [article(n, desk="sport" if n % 3 == 0 else "arts") for n in range(60)]
    return write_lines(tmp_path / "in/2026-12-24.jsonl", rows)


@pytest.mark.parametrize(("job", "more"), [(featurize, {}), (predict, {"model": "lead"})])
def test_rows_that_are_passed_over_are_logged_and_not_read(job, more, corpus, out, capsys):
    assert job.main(flags(input=corpus, output=out, where="desk=sport", **more)) == 0
    assert "--where passed over 40 rows" in capsys.readouterr().err
    assert json_in(out, "manifest")["counts"] == {"read": 20, "written": 20, "rejected": 0}
    assert [int(row["id"]) for row in rows_in(out, "[fs]*/*")] == list(range(0, 60, 3))

    assert job.main(flags(input=corpus, output=out, where="desk=x", overwrite=True, **more)) == 1
    assert "holds no document that meets --where desk=x" in capsys.readouterr().err


def test_training_logs_them_too(corpus, tmp_path, capsys):
    assert train.main(flags(input=corpus, output=tmp_path / "m", method="nb", where="id!=7")) == 0
    assert "--where passed over 1 row\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ('where = ["id=3", "id=4", "desk!=arts"]', ["3"]),
        ('where = "id=4"', ["4"]),
        ("[where]\nid = [3, 4]", ["3", "4"]),
        ('where = "desk=x"\n[limits]\nmin_documents = 0', []),
    ],
)
def test_a_night_takes_a_list_or_a_table(keys, expected, corpus, out, tmp_path):
    config = tmp_path / "nightly.toml"
    paths = f'input = "{corpus.parent}/{{date}}.jsonl"\noutput = "{out}/{{date}}"'
    config.write_text(f'{paths}\nmodel = "lead"\n{keys}')
    assert nightly.main(flags(config=config, date="2026-12-24")) == 0
    assert [row["id"] for row in rows_in(out / "2026-12-24")] == expected
