"""Where a training has got to, and the file that lets it go on from there."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import msgspec
import numpy as np

from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.learning.solver import Cut
from structsum.model.content import HeldOut, MethodSpec
from structsum.scoring.encoder import Encoder
from structsum.scoring.stored import checked, encoder_arrays, encoder_from
from structsum.storage import archive, files
from structsum.storage.archive import Arrays, DamagedArchive, UnknownVersion
from structsum.text.languages import ENGLISH

KIND, FORMAT_VERSION = "structsum checkpoint", 3
STAGE_KIND, STAGE_VERSION = "structsum stage checkpoint", 3
_LARGEST = 2**29
_FRACTION_OF_TIME = 0.05

Saved = TypeVar("Saved")

log = logging.getLogger(__name__)


@dataclass
class State:
    """The solver's own state follows from its cuts, and a worker's from the point it is sent."""

    encoder: Encoder
    c: float
    start: np.ndarray  # (weights,) the last solution, which also chooses the latent targets
    solves: list[list[tuple[float, float]]] = field(default_factory=list)  # the finished ones
    cuts: list[Cut] = field(default_factory=list)  # of the solve under way
    held_out: HeldOut | None = None  # in a second fit, the first one's verdict


class Identity(msgspec.Struct, frozen=True):
    """What is trained, and on what. A checkpoint serves only a run of the same."""

    data: str  # the digests of the corpus and of the held-out documents, joined by "-"
    settings: str
    init: str | None = None
    language: str = ENGLISH


class _Header1(msgspec.Struct):
    run: Identity
    c: float
    solves: list[list[tuple[float, float]]]
    losses: list[float]


class _Header2(_Header1):
    held_out: HeldOut | None


class _Header3(_Header2):
    """Its rounds on extracts have Wu's constraint beside Li's."""


_HEADERS: dict[int, type[_Header1]] = {1: _Header1, 2: _Header2, 3: _Header3}


class _StageHeader(msgspec.Struct):
    run: Identity
    documents: int


class _PacedFile:
    """A file that is written again only when writing would take a small fraction of the time."""

    def __init__(self, path: str) -> None:
        self.path, self._due = path, 0.0

    def write(self, content: Callable[[], bytes]) -> None:
        began = time.monotonic()
        if began >= self._due:
            files.write_bytes(self.path, content())
            self._due = began + (time.monotonic() - began) / _FRACTION_OF_TIME


class StageCheckpoint:
    """The work of the stage before the rounds, as named arrays, in a file of its own."""

    def __init__(self, path: str, header: _StageHeader, resume: bool) -> None:
        self._file, self._header, self._resume = _PacedFile(path), header, resume

    def open(self, read: Callable[[Arrays], Saved]) -> Saved | None:
        """What `read` makes of the arrays that this fit saved last, if any."""
        path = self._file.path
        if not (self._resume and files.exists(path)):
            return None
        with _explained(path):
            headers = {STAGE_VERSION: _StageHeader}
            header, arrays = archive.unpack(files.read_bytes(path), STAGE_KIND, headers, _LARGEST)
            _check_same(header.run, self._header.run)
            # A training may fit twice, and the second time on more documents.
            return read(arrays) if header.documents == self._header.documents else None

    def save(self, arrays: Callable[[], Arrays]) -> None:
        self._file.write(
            lambda: archive.pack(STAGE_KIND, STAGE_VERSION, self._header, arrays(), compress=False)
        )


class Checkpoint:
    """The files beside a model that is being trained."""

    def __init__(self, path: str, resume: bool) -> None:
        self.path, self._resume = path, resume
        self._file, self._stage_path = _PacedFile(path), f"{path}-stage"
        self._run = Identity("", "")

    def open(self, run: Identity, method: MethodSpec, oldest_version: int) -> State | None:
        """The state to go on from, if any. Rounds of a version before the oldest are done again."""
        self._run = run
        with _explained(self.path):
            return self._saved and self._state(*self._saved, method, oldest_version)

    def has_held_out(self) -> bool:
        """Whether the run to resume held documents out, as earlier releases did even of few."""
        return self._saved is not None and not self._saved[0].run.data.endswith("-0")

    def check_size(self, state: State, weights: int) -> None:
        """Refuse a state from this file that has another number of weights than its problem."""
        with _explained(self.path):
            if len(state.start) != weights:
                raise DamagedArchive(f"it has {len(state.start)} weights, not {weights}")

    def of_stage(self, documents: int) -> StageCheckpoint:
        """That of the first stage of a fit on this many documents."""
        return StageCheckpoint(self._stage_path, _StageHeader(self._run, documents), self._resume)

    def save(self, state: State) -> None:
        self._file.write(lambda: self._packed(state))

    def remove(self) -> None:
        files.remove(self.path)
        files.remove(self._stage_path)

    def _packed(self, state: State) -> bytes:
        losses = [cut.loss for cut in state.cuts]
        header = _Header3(self._run, state.c, state.solves, losses, state.held_out)
        cuts = np.reshape([cut[:2] for cut in state.cuts], (-1, 2, len(state.start)))
        arrays = encoder_arrays(state.encoder) | {"start": state.start, "cuts": cuts}
        return archive.pack(KIND, FORMAT_VERSION, header, arrays, compress=False)

    @cached_property
    def _saved(self) -> tuple[_Header1, Arrays] | None:
        """What the file held before this run, if that is to be resumed."""
        if not (self._resume and files.exists(self.path)):
            return None
        with _explained(self.path):
            return archive.unpack(files.read_bytes(self.path), KIND, _HEADERS, _LARGEST)

    def _state(
        self, header: _Header1, arrays: Arrays, method: MethodSpec, oldest_version: int
    ) -> State:
        _check_same(header.run, self._run)
        encoder = encoder_from(
            arrays,
            method.space,
            method.counts_concepts_once,
            method.expects_reference,
            method.reads_context,
        )
        size = np.size(arrays.get("start", ()))
        if not isinstance(header, _HEADERS[oldest_version]):
            log.warning(
                "%s is from a release that learned in another way, so its rounds are done again",
                self.path,
            )
            return State(encoder, header.c, np.zeros(size))
        stored = checked(arrays, "cuts", (len(header.losses), 2, size), np.float64)
        cuts = [Cut(*pair, loss) for pair, loss in zip(stored, header.losses, strict=True)]  # type: ignore[call-arg]
        start = checked(arrays, "start", (size,), np.float64)
        return State(
            encoder, header.c, start, header.solves, cuts, getattr(header, "held_out", None)
        )


class _OtherRun(Exception):
    pass


def _check_same(stored: Identity, run: Identity) -> None:
    names = Identity.__struct_fields__
    if different := [name for name in names if getattr(stored, name) != getattr(run, name)]:
        raise _OtherRun(" and ".join(different))


@contextmanager
def _explained(path: str) -> Iterator[None]:
    """Say why a checkpoint cannot be used, and what to do."""
    try:
        yield
        return
    except UnknownVersion as version:
        cause = f"has format version {version}, which this structsum does not read"
    except DamagedArchive as error:
        cause = f"is damaged ({error})"
    except _OtherRun as differences:
        cause = f"is from a run with other {differences}"
    raise StructsumError(
        printable(f"the checkpoint {path} {cause}: leave out --resume to start afresh")
    )
