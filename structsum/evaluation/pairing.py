"""Which summary goes with which: records by id, plain lines by position."""

from collections import Counter
from collections.abc import Sequence

from structsum.core.errors import StructsumError
from structsum.evaluation.summary_files import Summaries


def pair(candidates: Summaries, references: Summaries) -> tuple[list[str], list[tuple[str, ...]]]:
    """Each candidate's text, and its references. Those with one id are alternatives."""
    if candidates.ids is None:
        return _by_position(candidates, len(references.texts), references.path), references.texts
    if references.ids is None:
        raise StructsumError(
            f"{candidates.path} has ids, and its order may be any, but {references.path} is plain "
            "lines; give the references as records with `id` and `summary`"
        )
    merged: dict[str, tuple[str, ...]] = {}
    for id, texts in zip(references.ids, references.texts, strict=True):
        merged[id] = merged.get(id, ()) + texts
    return candidates_for(candidates, list(merged), references.path), list(merged.values())


def candidates_for(candidates: Summaries, ids: Sequence[str], partners: str) -> list[str]:
    """One text for each id. A summary or an id with no partner is an error."""
    if candidates.ids is None:
        return _by_position(candidates, len(ids), partners)
    for place, names in ((candidates.path, candidates.ids), (partners, ids)):
        if repeated := [id for id, count in Counter(names).items() if count > 1]:
            raise StructsumError(
                f"the id {repeated[0]!r:.80} is repeated in {place}, so its partner is not known; "
                "make the ids distinct"
            )
    _check_partners(candidates.ids, candidates.path, ids, partners)
    _check_partners(ids, partners, candidates.ids, candidates.path)
    by_id = dict(zip(candidates.ids, _single_texts(candidates), strict=True))
    return [by_id[id] for id in ids]


def _check_partners(ids: Sequence[str], place: str, others: Sequence[str], elsewhere: str) -> None:
    known = set(others)
    if alone := [id for id in ids if id not in known]:
        raise StructsumError(
            f"{len(alone):,} of the {len(ids):,} ids in {place} have no partner in {elsewhere}, "
            f"such as {alone[0]!r:.80}; give both the same documents"
        )


def _by_position(candidates: Summaries, count: int, partners: str) -> list[str]:
    if len(candidates.texts) != count:
        raise StructsumError(
            f"{candidates.path} has {len(candidates.texts):,} lines for the {count:,} rows of "
            f"{partners}; give one line for each, or records with `id` and `summary`"
        )
    return _single_texts(candidates)


def _single_texts(candidates: Summaries) -> list[str]:
    """A candidate has no alternatives, so a list holds its sentences."""
    return ["\n".join(texts) for texts in candidates.texts]
