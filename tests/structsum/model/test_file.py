"""A model from a stranger is data: it loads and works, or is refused in one line."""

import io
import json
import zipfile

import numpy as np
import pytest

import structsum
from structsum import StructsumError
from tests.support.tiny import articles


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    structsum.train(articles(12)).save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def load(tmp_path, members, edit):
    members = dict(members)
    header = json.loads(members["header.json"])
    edit(header, members)
    members["header.json"] = json.dumps(header)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    (tmp_path / "edited").write_bytes(data.getvalue())
    return structsum.load(tmp_path / "edited")


def array(name, values):
    def edit(header, members):
        header["arrays"][name] = {"dtype": values.dtype.str, "shape": values.shape}
        members[name] = values.tobytes()

    return edit


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda header, _: header.update(format_version=4), "format version 4"),
        (lambda header, _: header.update(kind="structsum checkpoint"), "not a structsum model"),
        (lambda header, _: header["content"].update(method="bert"), "unknown method"),
        (lambda header, _: header["content"].update(families=["layout_v9"]), "needs features"),
        (lambda header, _: header["content"].update(budget=["words", -1]), "1 or more"),
        (lambda header, _: header["arrays"]["weights"].update(dtype="|O"), "damaged"),
        (lambda header, _: header["arrays"].pop("counts"), "counts is missing"),
        (lambda _, members: members.pop("edges"), "damaged"),
        (lambda _, members: members.update(padding=bytes(2**25)), "unpacks to over"),
        (lambda header, _: header["content"].pop("rules"), "missing required field `rules`"),
        (lambda header, _: header["content"]["rules"].update(graph="tree"), "rules.graph"),
        (lambda header, _: header["content"]["rules"].update(sweeps=10**9), "rules.sweeps"),
        (lambda header, _: header["content"]["rules"]["needs"].update(later=1), "unknown field"),
        (array("weights", np.zeros(10)), "wrong shape"),
        (array("reference_length", np.array([np.nan])), "not finite"),
        (array("bucket_gaps", np.array([2**23], np.int32)), "out of range"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, members, edit, message):
    with pytest.raises(StructsumError, match=message):
        load(tmp_path, members, edit)


def test_rules_and_prices_come_from_the_file_and_not_from_the_code(tmp_path, members):
    repeated = "Read more about the ferry strike on the island. " * 2

    def edit(header, _):
        header["content"]["rules"].update(no_repeats=False)
        header["content"]["rules"]["needs"].update(price=0)

    plain = load(tmp_path, members, lambda *_: None)
    edited = load(tmp_path, members, edit)
    assert [len(each.summarize(repeated).sentences) for each in (plain, edited)] == [1, 2]
    assert edited.score(repeated)[0].score > plain.score(repeated)[0].score
    assert edited.model_id != plain.model_id


@pytest.mark.parametrize("data", [b"", b"\x80\x04pickle", b"PK\x03\x04 cut short"])
def test_other_files_are_refused_by_name(tmp_path, data):
    (tmp_path / "other").write_bytes(data)
    with pytest.raises(StructsumError, match="other is not a model"):
        structsum.load(tmp_path / "other")
