"""Coverage-guided fuzzing of model files: any file is refused in one line, or summarizes soundly.

NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python -m fuzz.models -max_total_time=120

A zip file's checksums stop nearly every change to its bytes, so most inputs are read as edits to
the header and the arrays of a real model, which is then packed again.
"""

import inspect
import io
import json
import logging
import math
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import atheris
import numpy as np

import structsum
from structsum import methods
from structsum.api import model_from
from structsum.core.printable import printable
from structsum.corpus.demo import write_demo_corpus
from structsum.model import file as model_file
from structsum.scoring import stored
from structsum.storage import archive

METHODS = [
    "structsum:c=10",
    "structsum:c=10,context=on",
    "indstr-svm:c=1,slack=separate",
    "svm-rank:c=1",
    "lr:c=1",
    "hmm",
]
TEXT = (
    "The ferry ran aground on Monday. Nobody was hurt.\n\nIt floated at dawn, and crowds cheered."
)
NUMBERS = [0, 1, -1, 0.5, 1e-45, 1e9, -1e9, 1e12, 3e38, -3e38, 2**20, 2**31 - 1, math.inf, math.nan]
VALUES = [*NUMBERS[:-2], 2**63, 10**30, 1e308, None, True, "", [], {}, [0, 0], "\x1b[2J\n"]
WORDS = ["sentences", "words", "characters", "ratio", "gold", "<f4", "<f8", "<i4", "extract"]

Members = dict[str, bytes]


def seed_models() -> list[Members]:
    with tempfile.TemporaryDirectory() as folder:
        papers = list(islice(structsum.read(write_demo_corpus(folder)["train"]), 20))
    models = [structsum.load("lsa"), *(structsum.train(papers, method) for method in METHODS)]
    seeds = []
    for model in models:
        with zipfile.ZipFile(io.BytesIO(model_file.to_bytes(model.content))) as file:
            seeds.append({name: file.read(name) for name in file.namelist()})
    return seeds


def packed(members: Members) -> bytearray:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name, data in members.items():
            file.writestr(
                zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED if len(data) < 999 else None
            )
    return bytearray(buffer.getvalue())


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container in some JSON with each of its keys, but for the tails of long lists."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:3]:
            yield value, key
            yield from places(value[key])


def edit_header(members: Members, choices: Any) -> None:
    header = json.loads(members["header.json"])
    container, key = choices.PickValueInList(list(places(header)))
    if choices.ConsumeIntInRange(0, 7) == 0:
        del container[key]
    elif isinstance(container[key], str) and choices.ConsumeBool():
        at = choices.ConsumeIntInRange(0, len(container[key]))
        container[key] = container[key][:at] + choices.ConsumeUnicodeNoSurrogates(20)
    else:
        container[key] = choices.PickValueInList([*VALUES, *WORDS, *METHODS])
    members["header.json"] = json.dumps(header).encode()


def edit_array(members: Members, layouts: dict, choices: Any) -> None:
    name = choices.PickValueInList(list(layouts))
    array = np.frombuffer(members[name], layouts[name]["dtype"]).copy()
    start = choices.ConsumeIntInRange(0, len(array)) if choices.ConsumeBool() else 0
    with np.errstate(all="ignore"):
        number = np.array(choices.PickValueInList(NUMBERS)).astype(array.dtype)
    array[start :: choices.PickValueInList([1, 2, 3, len(array) + 1])] = number
    members[name] = array.tobytes()


def edited(seed: Members, choices: Any) -> bytes:
    members = dict(seed)
    layouts = json.loads(seed["header.json"])["arrays"]
    for _ in range(choices.ConsumeIntInRange(0, 4) if layouts else 0):
        edit_array(members, layouts, choices)
    for _ in range(choices.ConsumeIntInRange(0, 2)):
        edit_header(members, choices)
    data = packed(members)
    for _ in range(choices.PickValueInList([0, 0, 0, 1, 4])):
        # The zip file's own structures are at its two ends.
        at = choices.ConsumeIntInRange(-1000, 100) % len(data)
        data[at] = choices.ConsumeIntInRange(0, 255)
    return bytes(data)


def load_and_summarize(seeds: list[Members], data: bytes) -> None:
    choices = atheris.FuzzedDataProvider(data)
    file = edited(choices.PickValueInList(seeds), choices)
    try:
        model = model_from(file, "fuzzed.model")
        summary = model.summarize(TEXT, explain=True)
    except structsum.StructsumError as error:
        message = str(error)
    else:
        message = model.model_id
        assert all(TEXT[each.start : each.end] == each.text for each in summary.sentences)
        json.dumps(summary.to_dict(), allow_nan=False)
    assert message == printable(message)


def instrument_loader() -> None:
    """Only the loader's own functions: numba cannot compile instrumented bytecode."""
    for module in (archive, methods, model_file, stored):
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                atheris.instrument_func(function)


def main() -> None:
    logging.disable()
    seeds = seed_models()
    instrument_loader()
    warnings.simplefilter("error", RuntimeWarning)  # an overflow is a finding too
    atheris.Setup([*sys.argv, "-len_control=0", "-max_len=128"], partial(load_and_summarize, seeds))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
