"""Importing this loads what the campaign's commands and their local workers use."""

from importlib import import_module

import structsum
from pipelines.caller import root_logger_kept

with root_logger_kept():
    for module in ("jobs.nightly", "pipelines.featurize", "pipelines.transforms", "s3fs"):
        import_module(module)
structsum.summarize("The river rose. Crews closed the bridge.", model="lead")
