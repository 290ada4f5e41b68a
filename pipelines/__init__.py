"""The Beam pipelines: featurize and predict."""

import atexit
import gc
import logging

# Importing Beam warns of BigQuery's missing client, which nothing here uses.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))

# Beam's modules are a great many objects that never become garbage. Looking through them again and
# again, and once more at exit, would take a sixth of a short run.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
