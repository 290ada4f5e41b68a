"""What passes between the steps of a pipeline: always many documents, never one."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import apache_beam as beam

from structsum.core.document import Document, Reject
from structsum.features.batch import Batch
from structsum.features.sets import THEME_FAMILY
from structsum.storage.manifest import Input

REJECTS = "rejects"  # the tag of a reading step's second output


class Task(NamedTuple):
    """A part of the input that one worker reads. Shards are published in order of `number`."""

    number: int
    size: int
    part: Any


class Chunk(NamedTuple):
    task: int
    documents: list[Document]
    batch: Batch


class Rejects(NamedTuple):
    task: int
    rejects: list[Reject]


class Needs(NamedTuple):
    """What a job needs of each document."""

    families: tuple[str, ...]
    extract: bool = False

    @property
    def themes(self) -> bool:
        return THEME_FAMILY in self.families

    def reject(self, document: Document) -> Reject | None:
        if self.extract and not document.extract:
            code, message = "no_extract", "--sentences gold needs an extract; give another budget"
        elif self.themes and document.theme is None:
            code, message = "no_theme", "li-themes needs a theme; name it with --theme-field"
        else:
            return None
        file, _, row = document.source.rpartition(":")
        return Reject(document.id, file, int(row), code, message)


class Source(Protocol):
    """A corpus or a feature folder."""

    needs: Needs
    inputs: list[Input]
    settings: dict[str, Any]
    kept_fields: tuple[str, ...]
    is_divisible: bool  # whether separate pipelines can each read some of the tasks

    def plan(self, workers: int) -> list[Task]: ...

    def read(self, tasks: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        """Tasks in; Chunks and Rejects out."""


def share_out(tasks: Sequence[Task], workers: int) -> list[list[Task]]:
    """Shares of about equal size: the largest task first, to whoever has least."""
    shares: list[list[Task]] = [[] for _ in tasks[:workers]]
    loads = [0] * len(shares)
    for task in sorted(tasks, key=lambda task: -task.size):
        lightest = loads.index(min(loads))
        shares[lightest].append(task)
        loads[lightest] += max(task.size, 1)
    return shares
