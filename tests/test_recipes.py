"""Each script of docs/recipes.md, as it is written there."""

import datetime
import gzip
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import structsum
from tests.integration.tools import installed
from tests.support.corpus_files import RECORDS, save
from tests.support.document_files import column, pdf, zipped
from tests.support.manual import recipe
from tests.support.message_files import ALL_WRITERS
from tests.support.runs import (
    article,
    forked_workers,  # noqa: F401
    rows_in,
    write_articles,
    write_lines,
)

TEXTS = [article(number)["text"] for number in range(12)]
SPARK_ON_LOOPBACK = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "5",  # so that there are several
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = enumerate([*TEXTS, None])
    write_lines("articles.jsonl", ({"id": f"a{n:02}", "text": text} for n, text in texts))


def run(heading, name="__main__"):
    names = {"__name__": name}
    exec(recipe(heading), names)
    return names


def expected():
    return [*(structsum.summarize(text, sentences=2).text for text in TEXTS), ""]


def test_a_pandas_column():
    assert run("A pandas column")["frame"]["summary"].tolist() == expected()


@pytest.fixture(scope="module")
def upload():
    command = [sys.executable, "-c", recipe("An upload service"), "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().strip().removeprefix("http://")

        def put(name, body):
            connection = HTTPConnection(address)
            connection.request("PUT", f"/{name}", body)
            with connection.getresponse() as answer:
                return answer.status, json.load(answer)

        yield put
        server.terminate()


def test_the_upload_service_takes_every_format_from_many_callers_at_once(upload):
    files = {f"a{suffix}": write(RECORDS) for suffix, write in ALL_WRITERS.items() if suffix}
    files["my%20page.html?v=1"] = b"<script>var a = 'It is code.';</script>" + files["a.html"]
    files["a.warc.gz"] = gzip.compress(files["a.warc"])
    files["a.zip"] = zipped({"a.pdf": files["a.pdf"]})
    with ThreadPoolExecutor(2) as callers:
        answers = dict(zip(files, callers.map(upload, files, files.values()), strict=True))
    for name, (status, answer) in answers.items():
        assert (status, answer["errors"]) == (200, []), name
        sentences = [each["text"] for each in answer["summaries"][0]["sentences"]]
        assert " ".join(sentences).split() == RECORDS[0]["text"].split(), name
    assert len(answers["a.mbox"][1]["summaries"]) == len(RECORDS)


@pytest.mark.parametrize(
    ("name", "body", "status", "cause"),
    [
        ("a.txt", b"", 400, "send from 1"),
        ("a.pdf", b"<html>404</html>", 422, "not a PDF"),
        ("a.msg", b"A.", 422, "save it as .eml"),
        ("a.jsonl", b"{\n" * 300, 422, "at most 200"),
        ("a.jsonl", b'{\n{"text": "It rained."}', 200, "row 1"),
    ],
    ids=range(5),
)
def test_the_upload_service_names_what_it_could_not_read(upload, name, body, status, cause):
    found, answer = upload(name, body)
    assert found == status
    assert cause in answer["errors"][0]


@pytest.mark.integration
def test_a_spark_job(tmp_path):
    Path("job.py").write_text(recipe("A Spark job"))
    programs = Path(sys.executable).parent
    variables = {
        "JAVA_HOME": str(installed("java/lib/jvm")),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_LOCAL_DIRS": str(tmp_path),
    }
    settings = [f"--conf={name}={value}" for name, value in SPARK_ON_LOOPBACK.items()]
    command = [programs / "spark-submit", *settings, "job.py"]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert pq.read_table("summaries").sort_by("id")["summary"].to_pylist() == expected()


def test_a_folder_of_pdfs(capsys):
    save(Path("papers/a.pdf"), b"<html>404 Not Found</html>")
    save(Path("papers/b.pdf"), pdf(column(TEXTS[0])))
    run("A folder of PDFs")
    printed = capsys.readouterr().out
    summary = structsum.summarize(TEXTS[0], model="science", sentences=2)
    assert printed.startswith(f"b.pdf:1\n\n{summary.text}\n")
    assert "a.pdf: the file is not a PDF" in printed


def test_a_task_in_a_scheduler_fails_at_every_try_until_its_input_is_mended():
    summarize_day = run("A task in a scheduler", name="tasks")["summarize_day"]
    write_articles("articles/2026-12-24/a.jsonl", range(10))
    broken = write_lines("articles/2026-12-24/b.jsonl", ["{broken"])
    for _ in range(2):
        with pytest.raises(RuntimeError, match="nights/2026-12-24/report"):
            summarize_day(datetime.date(2026, 12, 24))
    broken.unlink()
    run("A task in a scheduler")
    assert len(rows_in("nights/2026-12-24")) == 10


def test_sending_the_risky_ones_elsewhere():
    texts = {"prose": "Denby opened a new ferry on Monday.", "style": "p { margin: 0; top: 0; }"}
    write_lines("articles.jsonl", ({"id": name, "text": text} for name, text in texts.items()))
    run("Sending the risky ones elsewhere")
    ready, risky = (json.loads(Path(f"{x}.jsonl").read_text()) for x in ("ready", "to_review"))
    assert (ready["id"], ready["summary"]) == ("prose", texts["prose"])
    assert (risky["text"], risky["flaws"]) == (texts["style"], ["not_prose"])
