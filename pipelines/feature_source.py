"""Read a folder that featurize wrote."""

from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput

from pipelines.chunks import REJECTS, Chunk, Needs, Rejects, Task
from structsum.core.errors import StructsumError
from structsum.features.arrow import batch_from, documents_from, schema
from structsum.features.folder import open_shard, read_feature_manifest
from structsum.storage.listing import list_files
from structsum.storage.manifest import inputs_of, path_in

_ROW_GROUPS_A_TASK = 64


class FeatureSource:
    is_divisible = True

    def __init__(self, folder: str, kept_fields: Sequence[str], needs: Needs) -> None:
        """With no `kept_fields`, all that featurize kept go on to the output."""
        manifest = read_feature_manifest(folder, needs.families)
        stored = manifest.settings["reading"].get("keep_fields", [])
        if missing := [name for name in kept_fields if name not in stored]:
            raise StructsumError(
                f"{folder} does not hold the field {missing[0]}; run featurize again with "
                f"--keep-fields {' '.join(kept_fields)}"
            )
        self.needs = needs
        self.kept_fields = tuple(kept_fields or stored)
        self.inputs = inputs_of(list_files(path_in(folder, n) for n in manifest.files["features"]))
        self.settings: dict[str, Any] = {
            "features": manifest.run_id,
            "reading": {"keep_fields": self.kept_fields},
        }

    def plan(self, workers: int) -> list[Task]:
        parts = []
        for shard in self.inputs:
            with open_shard(shard.path) as file:
                groups = range(file.num_row_groups)
            step = min(_ROW_GROUPS_A_TASK, max(1, len(groups) * len(self.inputs) // (4 * workers)))
            parts += [(shard.path, groups[first : first + step]) for first in groups[::step]]
        return [Task(number, len(part[1]), part) for number, part in enumerate(parts)]

    def read(self, tasks: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        read = beam.FlatMap(_read, self.needs).with_outputs(REJECTS, main="chunks")
        chunks, rejects = tasks | "Read" >> read
        return chunks, rejects


def _read(task: Task, needs: Needs) -> Iterator[Chunk | TaggedOutput]:
    path, groups = task.part
    with open_shard(path) as file:
        for group in groups:
            table = file.read_row_group(group, schema(needs.families).names, use_threads=False)
            documents, batch = documents_from(table), batch_from(table, needs.families)
            verdicts = [needs.reject(document) for document in documents]
            if rejects := [reject for reject in verdicts if reject]:
                yield TaggedOutput(REJECTS, Rejects(task.number, rejects))
                rows = [row for row, reject in enumerate(verdicts) if not reject]
                documents, batch = [documents[row] for row in rows], batch.take(rows)
            if documents:
                yield Chunk(task.number, documents, batch)
