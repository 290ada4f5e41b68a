import pytest

from structsum.core.errors import StructsumError
from structsum.experiment.folder import claim_folder, write_experiment

OUR_PAGE = '<meta name="generator" content="structsum">'


@pytest.mark.parametrize(
    ("files", "owner"),
    [
        ({"report.md": "mine"}, None),
        ({"report.html": "mine"}, None),
        ({"report.html": OUR_PAGE, "manifest.json": "{}"}, None),
        ({"report.html": OUR_PAGE, "folds.jsonl": ""}, "an experiment"),
        ({"report.html": OUR_PAGE, "notes.txt": "mine"}, "a comparison"),
    ],
)
@pytest.mark.parametrize("kind", ["an experiment", "a comparison"])
def test_only_the_command_that_wrote_a_folder_may_write_it_again(tmp_path, files, owner, kind):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    if kind == owner:
        with claim_folder(str(tmp_path), kind):
            assert list(tmp_path.glob(".lock*"))
    else:
        with (
            pytest.raises(StructsumError, match=f"is not {kind}'s folder"),
            claim_folder(str(tmp_path), kind),
        ):
            pass


def test_a_second_result_keeps_the_permissions_of_the_first(tmp_path):
    def write():
        write_experiment(str(tmp_path), {}, {"report.html": b"page"}, {"scores.jsonl": [{}]})

    write()
    for path in tmp_path.iterdir():
        path.chmod(0o600)
    write()
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 3
