"""Everything public has a docstring with an example, and the examples run."""

import doctest
import inspect

import pytest

import structsum

METHODS = {
    structsum.Model: ("summarize", "summarize_many", "digest", "score", "save"),
    structsum.Summary: ("to_dict",),
}
PUBLIC = [
    *(getattr(structsum, name) for name in structsum.__all__ if name != "__version__"),
    *(getattr(owner, name) for owner, names in METHODS.items() for name in names),
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__qualname__)
def test_it_describes_its_arguments_and_its_example_runs(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(public)
    if inspect.isfunction(public):
        described = text.partition("Args:")[2].partition("Example:")[0]
        assert all(
            name in described for name in inspect.signature(public).parameters.keys() - {"self"}
        )
    names = dict(vars(inspect.getmodule(public)))
    example = doctest.DocTestParser().get_doctest(text, names, public.__qualname__, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted
