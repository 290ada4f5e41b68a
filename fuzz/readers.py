"""Coverage-guided fuzzing of the readers: any bytes give documents, rejects or a StructsumError.

python -m fuzz.readers -max_total_time=120
"""

import json
import logging
import sys
import tempfile
from dataclasses import asdict
from datetime import date
from itertools import product
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["structsum"]):
    from structsum.core.errors import StructsumError
    from structsum.corpus import splits
    from structsum.corpus.formats import arrow, delimited, duc, parquet  # noqa: F401
    from structsum.corpus.options import ReadOptions
    from structsum.corpus.reading import read_split
    from structsum.storage.listing import list_files

from tests.support.corpus_files import COLUMNAR, COMPRESS, RECORDS, WRITERS

NAMES = [f"input{suffix}" for suffix in WRITERS] + ["input.jsonl.gz", "input.csv.zst"]
OPTIONS = [
    ReadOptions(),
    ReadOptions(text_field="meta.body", keep_fields=("meta", "meta.day")),
    ReadOptions(max_record_size=150, max_depth=4, literal_quotes=True, summary_list="sentences"),
    ReadOptions(encoding="shift_jis", id_field="none"),
]
LABELLED = {"id": 1, "sentences": ["A b.", "C d."], "extract": [1], "meta": {"body": "E f."}}
MARKUP = """---\na: b\n---\n# T[^1]\n\n- a\n  > *b* [c](d)<br>\n\n|a|\n|-|\n|1|\n\n[^1]: n\n
<title>t</title><header><a href=x>h</a></header><table><tr><td><p>a<br>b</table><svg><g/></svg>"""


def seeds(name: str) -> list[bytes]:
    path = Path(name)
    compress = COMPRESS.get(path.suffix)
    suffix = path.with_suffix("").suffix if compress else path.suffix
    found = [WRITERS[suffix](RECORDS)]
    if suffix in (".md", ".html"):
        found.append(MARKUP.encode())
    elif suffix in (".jsonl", ".json"):
        found.append(WRITERS[suffix]([LABELLED] * 2))
    elif suffix in COLUMNAR:
        dated = LABELLED | {"meta": {"body": "E f.", "day": date(2026, 1, 2)}}
        found.append(WRITERS[suffix]([dated] * 3))
    return list(map(compress or bytes, found))


def read_bytes_as_input(data: bytes, folder: Path) -> None:
    """The first byte chooses the format and the second the options."""
    if len(data) < 2:
        return
    path = folder / NAMES[data[0] % len(NAMES)]
    options = OPTIONS[data[1] % len(OPTIONS)]
    path.write_bytes(data[2:])
    try:
        plan = splits.plan_splits(list_files(path), options, workers=10)
        items = [item for split in plan for item in read_split(split, options)]
    except StructsumError as error:
        str(error).encode()
        return
    json.dumps(list(map(asdict, items)), ensure_ascii=False, allow_nan=False).encode()


def main() -> None:
    logging.disable()
    splits.SMALLEST_SPLIT = 1  # so that even these small files are cut up
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for name, options in product(range(len(NAMES)), range(len(OPTIONS))):
            for number, seed in enumerate(seeds(NAMES[name])):
                (corpus / f"{name}-{options}-{number}").write_bytes(bytes([name, options]) + seed)
        flags_only = all(argument.startswith("-") for argument in sys.argv[1:])
        arguments = [*sys.argv, str(corpus)] if flags_only else sys.argv  # or replay a finding
        atheris.Setup(arguments, lambda data: read_bytes_as_input(data, Path(scratch)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
