"""The Beam pipelines: featurize and predict."""

import logging

# Importing Beam warns of BigQuery's missing client, which nothing here uses.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))
