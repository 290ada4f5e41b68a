"""Where a training has got to, and the file that lets it go on from there."""

import time
from dataclasses import dataclass, field

import msgspec
import numpy as np

from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.learning.method import Method
from structsum.learning.solver import Cut
from structsum.scoring.encoder import Encoder
from structsum.scoring.expected.counts import FOLDS
from structsum.scoring.stored import checked, encoder_arrays, encoder_from
from structsum.storage import archive, files
from structsum.storage.archive import DamagedArchive, UnknownVersion

KIND, FORMAT_VERSION = "structsum checkpoint", 1
_LARGEST = 2**29
_SHARE_OF_TIME = 0.05


@dataclass
class State:
    """The solver's own state follows from its cuts, and a worker's from the point it is sent."""

    encoder: Encoder
    c: float
    start: np.ndarray  # (weights,) the last solution, which also chooses the latent targets
    solves: list[list[tuple[float, float]]] = field(default_factory=list)  # the finished ones
    cuts: list[Cut] = field(default_factory=list)  # of the solve under way


class _Header(msgspec.Struct):
    run: dict[str, str]
    c: float
    solves: list[list[tuple[float, float]]]
    losses: list[float]


class Checkpoint:
    """The file beside a model that is being trained."""

    def __init__(self, path: str, resume: bool) -> None:
        self.path, self._resume = path, resume
        self._run: dict[str, str] = {}
        self._due = 0.0

    def open(self, run: dict[str, str], method: Method, labels: str) -> State | None:
        """The state to go on from, if any. `run` says what is trained, and on what."""
        self._run = run
        if not (self._resume and files.exists(self.path)):
            return None
        try:
            return self._read(method, labels)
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
        header = _Header(self._run, state.c, state.solves, [cut.loss for cut in state.cuts])
        cuts = np.reshape([cut[:2] for cut in state.cuts], (-1, 2, len(state.start)))
        arrays = encoder_arrays(state.encoder) | {"start": state.start, "cuts": cuts}
        files.write_bytes(
            self.path, archive.pack(KIND, FORMAT_VERSION, header, arrays, compress=False)
        )
        self._due = began + (time.monotonic() - began) / _SHARE_OF_TIME

    def remove(self) -> None:
        files.remove(self.path)

    def _read(self, method: Method, labels: str) -> State:
        data = files.read_bytes(self.path)
        header, arrays = archive.unpack(data, KIND, {FORMAT_VERSION: _Header}, _LARGEST)
        if different := [
            name for name, value in self._run.items() if header.run.get(name) != value
        ]:
            raise _OtherRun(" and ".join(different))
        spec = method.spec
        views = FOLDS * spec.has_expected_reference(labels)
        encoder = encoder_from(arrays, spec.space, spec.counts_concepts_once, views)
        size = encoder.space.basis().shape[1]
        stored = checked(arrays, "cuts", (len(header.losses), 2, size), np.float64)
        cuts = [Cut(*pair, loss) for pair, loss in zip(stored, header.losses, strict=True)]  # type: ignore[call-arg]
        return State(
            encoder, header.c, checked(arrays, "start", (size,), np.float64), header.solves, cuts
        )


class _OtherRun(Exception):
    pass
