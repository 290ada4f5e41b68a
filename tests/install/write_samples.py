"""Write into the current folder what use_lite.py reads, with libraries that lite does not have."""

import shutil
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from tests.support.corpus_files import COMPRESS, RECORDS, save
from tests.support.message_files import ALL_WRITERS as WRITERS
from tests.support.message_files import gzipped, responses

Path("expected.txt").write_text(RECORDS[0]["text"], "utf-8")
for suffix in WRITERS:
    save(Path(f"samples/a{suffix}"), WRITERS[suffix](RECORDS))
for suffix, compress in COMPRESS.items():
    save(Path(f"samples/a.jsonl{suffix}"), compress(WRITERS[".jsonl"](RECORDS)))
save(Path("samples/a.warc.gz"), gzipped(responses(RECORDS)))
shutil.make_archive("samples/a", "zip", "samples", "a.csv")
write_deltalake("samples/delta", pa.Table.from_pylist(RECORDS))
DeltaTable("samples/delta").create_checkpoint()
shutil.copytree(Path(__file__).parents[1] / "stored", "stored")
