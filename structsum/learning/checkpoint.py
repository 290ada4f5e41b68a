"""Where a training has got to, and the file that lets it go on from there."""

import logging
import time
from dataclasses import dataclass, field

import msgspec
import numpy as np

from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.learning.solver import Cut
from structsum.model.parts import HeldOut, MethodSpec
from structsum.scoring.encoder import Encoder
from structsum.scoring.stored import checked, encoder_arrays, encoder_from
from structsum.selection.budget import Budget
from structsum.storage import archive, files
from structsum.storage.archive import DamagedArchive, UnknownVersion
from structsum.text.languages import ENGLISH

KIND, FORMAT_VERSION = "structsum checkpoint", 2
_LARGEST = 2**29
_SHARE_OF_TIME = 0.05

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

    data: str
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


_HEADERS: dict[int, type[_Header1]] = {1: _Header1, 2: _Header2}


class Checkpoint:
    """The file beside a model that is being trained."""

    def __init__(self, path: str, resume: bool) -> None:
        self.path, self._resume = path, resume
        self._run = Identity("", "")
        self._due = 0.0

    def open(self, run: Identity, method: MethodSpec, budget: Budget) -> State | None:
        """The state to go on from, if any."""
        self._run = run
        if not (self._resume and files.exists(self.path)):
            return None
        try:
            return self._read(method, budget)
        except UnknownVersion as version:
            cause = f"has format version {version}, which this structsum does not read"
        except DamagedArchive as error:
            cause = f"is damaged ({error})"
        except _OtherRun as differences:
            cause = f"is from a run with other {differences}"
        raise StructsumError(
            printable(f"the checkpoint {self.path} {cause}: leave out --resume to start afresh")
        )

    def save(self, state: State) -> None:
        """Write the state, unless writing would then take over a small share of the time."""
        began = time.monotonic()
        if began < self._due:
            return
        losses = [cut.loss for cut in state.cuts]
        header = _Header2(self._run, state.c, state.solves, losses, state.held_out)
        cuts = np.reshape([cut[:2] for cut in state.cuts], (-1, 2, len(state.start)))
        arrays = encoder_arrays(state.encoder) | {"start": state.start, "cuts": cuts}
        files.write_bytes(
            self.path, archive.pack(KIND, FORMAT_VERSION, header, arrays, compress=False)
        )
        self._due = began + (time.monotonic() - began) / _SHARE_OF_TIME

    def remove(self) -> None:
        files.remove(self.path)

    def _read(self, method: MethodSpec, budget: Budget) -> State:
        data = files.read_bytes(self.path)
        header, arrays = archive.unpack(data, KIND, _HEADERS, _LARGEST)
        names = Identity.__struct_fields__
        if different := [n for n in names if getattr(header.run, n) != getattr(self._run, n)]:
            raise _OtherRun(" and ".join(different))
        encoder = encoder_from(
            arrays,
            method.space,
            method.counts_concepts_once,
            method.expects_reference,
            method.reads_context,
        )
        size = encoder.space.basis().shape[1]
        if not isinstance(header, _Header2) and not budget.counts_sentences:
            log.warning(
                "%s is from a release that trained wrongly at %s, so its rounds are done again",
                *(self.path, budget),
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
