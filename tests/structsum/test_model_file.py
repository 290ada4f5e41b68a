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
        (lambda header, _: header.update(format_version=2), "format version 2"),
        (lambda header, _: header.update(kind="structsum checkpoint"), "not a structsum model"),
        (lambda header, _: header["content"].update(method="bert"), "unknown method"),
        (lambda header, _: header["content"].update(families=["layout_v9"]), "needs features"),
        (lambda header, _: header["content"].update(budget=["words", -1]), "1 or more"),
        (lambda header, _: header["arrays"]["weights"].update(dtype="|O"), "damaged"),
        (lambda header, _: header["arrays"].pop("counts"), "counts is missing"),
        (lambda _, members: members.pop("edges"), "damaged"),
        (lambda _, members: members.update(padding=bytes(2**25)), "unpacks to over"),
        (array("weights", np.zeros(10)), "wrong shape"),
        (array("reference_length", np.array([np.nan])), "not finite"),
        (array("bucket_gaps", np.array([2**23], np.int32)), "out of range"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, members, edit, message):
    with pytest.raises(StructsumError, match=message):
        load(tmp_path, members, edit)


@pytest.mark.parametrize("data", [b"", b"\x80\x04pickle", b"PK\x03\x04 cut short"])
def test_other_files_are_refused_by_name(tmp_path, data):
    (tmp_path / "other").write_bytes(data)
    with pytest.raises(StructsumError, match="other is not a model"):
        structsum.load(tmp_path / "other")
