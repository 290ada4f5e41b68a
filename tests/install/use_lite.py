"""What structsum-lite must do, and how it must refuse the rest. tests/install/check runs it."""

import subprocess
import sys
from pathlib import Path

import structsum
from structsum.corpus.formats import format_of
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import READERS


def run(arguments, status=0):
    command = [Path(sys.executable).with_name("structsum"), *arguments.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status, (arguments, result.stderr)
    assert "Traceback" not in result.stderr, (arguments, result.stderr)
    return result.stderr if status else result.stdout


def refusal(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except structsum.StructsumError as error:
        return str(error)
    raise AssertionError(f"{function.__name__} was not refused")


text, samples = Path("expected.txt").read_text("utf-8"), sorted(Path("samples").iterdir())
assert {format_of(str(path), ReadOptions()) for path in samples} >= set(READERS)
for path in samples:
    if path.name in ("a.parquet", "a.arrow", "a.feather", "delta"):
        assert "structsum-lite[pyarrow]" in refusal(lambda path: list(structsum.read(path)), path)
    else:
        assert next(structsum.read(path)).text == text, path

assert "café" in run("summarize samples/a.pdf samples/a.docx samples/a.html samples/a.md")
assert run("summarize samples/a.eml samples/a.srt samples/a.pptx").count("café") == 3
assert "café" in run("summarize samples/a.txt expected.txt --together --query rents --explain")
assert "100.00" in run("rouge --candidates samples/a.csv --references samples/a.jsonl")
assert "structsum" in run("inspect general")
assert "counts" in run("inspect stored/features")
assert "LEAD" in run("compare --input samples/a.xlsx --models news lsa --output verdict")
assert "to review" in run("review --input samples/a.jsonl --output review.html")
for model in Path("stored").rglob("*.model"):
    assert "caf" in run(f"summarize expected.txt --model {model} --sentences 3 --explain")
    assert run(f"inspect {model}")

for command in ("predict", "featurize", "train", "experiment", "nightly", "demo"):
    assert "pip install ." in run(f"{command} --help", status=1)
assert "structsum-lite[languages]" in run("summarize expected.txt --language de", status=1)
assert "structsum-lite[s3]" in run("summarize s3://bucket/a.txt", status=1)
assert "structsum-lite[gcs]" in refusal(structsum.load, "gs://bucket/desk.model")
assert "structsum-lite[train]" in refusal(structsum.train, structsum.read("samples/a.jsonl"))
assert "structsum-lite[scipy]" in refusal(structsum.summarize, "It rained. " * 500, model="lsa")
