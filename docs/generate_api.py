"""Write api.md from the docstrings of all that is public. `make api` runs this."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import structsum
from jobs.nightly import DateResult, NightlyConfig, nightly
from jobs.train import TrainConfig, TrainResult, train
from pipelines.featurize import FeaturizeConfig, featurize
from pipelines.predict import PredictConfig, predict
from structsum.storage.manifest import Manifest

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# API reference

`make api` generates this page from the docstrings, and `help()` also shows their examples. Every
error that a caller can cause is a `StructsumError`."""
LIBRARY = (
    *("summarize", "load", "train", "read", "rouge"),
    *("Model", "Model.model_id", "Model.summarize", "Model.summarize_many", "Model.digest"),
    *("Model.score", "Model.save", "Summary", "Summary.text", "Summary.to_dict", "Sentence"),
    *("Document", "Document.blocks", "Block", "Reject", "StructsumError"),
)
ABOUT_JOBS = """Import each function and its configuration from the module in its heading. A field
that is only named here is described by `help()`, and as a flag by the command's `--help`."""
JOBS = {
    featurize: FeaturizeConfig,
    predict: PredictConfig,
    train: TrainConfig,
    nightly: NightlyConfig,
}
RESULTS = (Manifest, TrainResult, DateResult)

_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Example):\n", re.MULTILINE)
_ENTRY = re.compile(r"^    ([\w*]+): (.*(?:\n        .*)*)", re.MULTILINE)

FirstUses = dict[tuple[str, str], str]  # by an argument's name and description, who had it first


def page() -> str:
    """The text of api.md."""
    first_uses: FirstUses = {}
    paragraphs = [INTRODUCTION, "## The library", "Import these from `structsum`."]
    for name in LIBRARY:
        owner, _, member = name.partition(".")
        public = getattr(structsum, owner)
        public = inspect.getattr_static(public, member) if member else public
        paragraphs += _described(name, public, first_uses)
    paragraphs += ["## Batch jobs", ABOUT_JOBS]
    for job, config in JOBS.items():
        paragraphs += _job(job, config, first_uses)
    for result in RESULTS:
        paragraphs += _described(result.__name__, result, first_uses)
    return "\n\n".join(paragraphs) + "\n"


def _described(name: str, public: Any, first_uses: FirstUses) -> Iterator[str]:
    summary, sections = _docstring(public)
    yield f"### {name}"
    if inspect.isfunction(public):
        yield f"`{public.__name__}{_signature(public)}`"
    yield summary
    if "Args" in sections:
        yield _arguments(name, _entries(sections["Args"]), first_uses)
    if "Attributes" in sections:
        yield "\n".join(f"- `{key}`: {text}" for key, text in _entries(sections["Attributes"]))
    if "Returns" in sections:
        yield f"Returns: {_folded(sections['Returns'])}"


def _job(job: Any, config: type, first_uses: FirstUses) -> Iterator[str]:
    summary, sections = _docstring(job)
    yield f"### {job.__module__}"
    yield f"`{job.__name__}(config: {config.__name__})`"
    yield summary
    yield f"Returns: {_folded(sections['Returns'])}"
    summary, sections = _docstring(config)
    yield f"`{config.__name__}`: {summary}"
    entries = _entries(sections["Args"])
    if config is NightlyConfig:  # the command takes these from a file, so `--help` lacks them
        yield _arguments(config.__name__, entries, first_uses)
    else:
        yield "Fields: " + ", ".join(f"`{key}`" for key, _ in entries) + "."


def _docstring(public: Any) -> tuple[str, dict[str, str]]:
    """Its opening paragraphs, and its sections by their headings."""
    summary, *rest = _SECTION.split(inspect.getdoc(public) or "")
    if not summary:
        raise ValueError(f"{public} has no docstring")
    return summary.strip(), dict(zip(rest[::2], rest[1::2], strict=True))


def _arguments(name: str, entries: list[tuple[str, str]], first_uses: FirstUses) -> str:
    """A list of the arguments, in which those that were described before only point there."""
    lines: list[str] = []
    repeated: dict[str, list[str]] = {}
    for key, text in entries:
        if (first := first_uses.setdefault((key, text), name)) == name:
            lines.append(f"- `{key}`: {text}")
        else:
            repeated.setdefault(first, []).append(f"`{key}`")
    lines += [f"- {', '.join(keys)}: As in `{first}`." for first, keys in repeated.items()]
    return "\n".join(lines)


def _signature(function: Any) -> inspect.Signature:
    """Its parameters and their defaults, without `self` and without types."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature(
        [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    )


def _entries(section: str) -> list[tuple[str, str]]:
    return [(key, _folded(text)) for key, text in _ENTRY.findall(section)]


def _folded(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
